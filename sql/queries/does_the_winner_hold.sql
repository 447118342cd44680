-- Does the winner still win once the benchmark is cleaned?
select benchmark, winner, audited_winner, verdict, smallest_fixes, unchecked_flaws, reason
from ladder_verdicts
order by benchmark;
