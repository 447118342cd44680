-- Which keys are probably wrong, and what should they be?
select benchmark, item_id, question, choices, answer, suggested_answer, score, evidence
from findings
join items using (benchmark, item_id)
join item_flaws using (benchmark, item_id)
where check_id = 'suspect_key' and status = 'flagged' and label_error
order by score desc, benchmark, item_id
limit 50;
