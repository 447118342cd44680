-- A judged rate, raw and corrected for the judge's errors by one set of labels. It uses the latest calibration with the
-- same fingerprint, and holds as far as the judge errs on this benchmark as it did on those labels.
create table corrected_rates (
    benchmark varchar, -- The benchmark's name.
    flaw varchar, -- The family.
    check_id varchar, -- The check or writing rule; the family's name for the whole flaw.
    fingerprint varchar, -- As in judged_rates.
    n_checked integer, -- Items that the rate rests on.
    rate double, -- The raw share of them that is flagged.
    corrected_rate double, -- Rogan and Gladen's estimate of the share that people would flag. NULL where reason says why.
    ci_low double, -- Lower end of its 95% interval, which counts the uncertainty of the calibration too.
    ci_high double, -- Upper end of that interval.
    reason varchar, -- Why there is no corrected rate.
    sensitivity double, -- The share of people's flags that the judge found.
    specificity double, -- The share of the items that people cleared which the judge cleared too.
    labels varchar, -- The label file, as in judge_agreement.
    label_set varchar, -- Its part.
    calibration_run_id varchar -- The run of calibrate.
);

with calibrations as (
    select
        check_id as calibrated_as,
        fingerprint,
        labels,
        label_set,
        run_id as calibration_run_id,
        true_positives,
        true_negatives,
        true_positives + false_negatives as n_positive,
        true_negatives + false_positives as n_negative
    from judge_agreement
    join runs using (run_id)
    -- Reviews are mostly of flagged items, which would make any judge look sensitive.
    where labels is distinct from 'reviews'
    qualify row_number() over (
        partition by check_id, fingerprint, labels, label_set order by run_number desc, decides desc, source
    ) = 1
),

-- Lang and Reiczigel's (2014) interval: Wald's, after a few made-up successes and failures join each of the three counts.
adjusted as (
    select
        judged_rates.*,
        calibrations.* exclude (calibrated_as, fingerprint),
        1.959963984540054::double as z,
        true_positives / nullif(n_positive, 0) as sensitivity,
        true_negatives / nullif(n_negative, 0) as specificity,
        (n_flagged + z * z / 2) / (n_exposed + z * z) as apparent,
        (true_positives + 1) / (n_positive + 2) as se,
        (true_negatives + 1) / (n_negative + 2) as sp
    from judged_rates
    left join calibrations using (calibrated_as, fingerprint)
),

variances as (
    select
        adjusted.*,
        nullif(se + sp - 1, 0) as youden,
        apparent * (1 - apparent) / (n_exposed + z * z) as var_apparent,
        se * (1 - se) / (n_positive + 2) as var_se,
        sp * (1 - sp) / (n_negative + 2) as var_sp,
        (apparent + sp - 1) / nullif(se + sp - 1, 0) as share
    from adjusted
),

intervals as (
    select
        variances.*,
        (n_flagged / n_exposed + specificity - 1) / nullif(sensitivity + specificity - 1, 0) as estimate,
        share + 2 * z * z * (share * var_se - (1 - share) * var_sp) as centre,
        z * sqrt(var_apparent + share * share * var_se + (1 - share) * (1 - share) * var_sp) / youden as reach
    from variances
),

explained as (
    select
        intervals.*,
        case
            when calibration_run_id is null
                then 'No calibration has this fingerprint. Run itemlint calibrate with the same judge and settings.'
            when least(n_positive, n_negative) < 5
                then 'The calibration has fewer than 5 flagged or 5 clear labels.'
            -- The correction divides by Youden's J, so near 0 it magnifies every error more than tenfold.
            when coalesce(youden, 0) - z * sqrt(var_se + var_sp) < 0.1
                then 'The judge is too weak: sensitivity + specificity - 1 may be below 0.1.'
            when centre + reach < 0 or centre - reach > 1
                then 'No true rate fits the calibration: the judge errs differently on this benchmark.'
        end as reason,
        if(reason is null, n_exposed / n_checked, null) as scale
    from intervals
)

select
    benchmark,
    flaw,
    check_id,
    fingerprint,
    n_checked,
    n_flagged / n_checked as rate,
    scale * greatest(0, least(1, estimate)) as corrected_rate,
    scale * greatest(0, least(1, estimate, centre - reach)) as ci_low,
    scale * least(1, greatest(0, estimate, centre + reach)) as ci_high,
    reason,
    sensitivity,
    specificity,
    labels,
    label_set,
    calibration_run_id
from explained
order by benchmark, flaw, check_id, labels, label_set;
