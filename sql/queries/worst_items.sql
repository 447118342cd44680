-- Which items should I fix first?
select benchmark, item_id, question, list(check_id order by check_id) as failed_checks
from findings
join items using (benchmark, item_id)
join item_flaws using (benchmark, item_id)
where status = 'flagged' and is_flaw and "any"
group by benchmark, item_id, question
order by count(distinct family) desc, count(*) desc, benchmark, item_id
limit 20;
