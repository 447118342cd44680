-- Functions for the marts. They are not published.

create macro z_95() as 1.959963984540054::double;

-- One end of Wilson's (1927) 95% score interval; side is -1 or 1. NULL where n is 0.
create macro wilson(successes, n, side) as
    case when n > 0 then greatest(0, least(1,
        (
            successes + z_95() ** 2 / 2
            + side * z_95() * sqrt(greatest(0, successes::double * (n - successes) / n) + z_95() ** 2 / 4)
        ) / (n + z_95() ** 2)
    )) end;

create macro wilson_low(successes, n) as case when successes = 0 and n > 0 then 0 else wilson(successes, n, -1) end;

create macro wilson_high(successes, n) as case when successes = n and n > 0 then 1 else wilson(successes, n, 1) end;

-- A parallel sum of fractions differs in its last bits from run to run, which would break ties. This one is exact.
create macro exact_sum(x) as sum(x::decimal(18, 12))::double;
