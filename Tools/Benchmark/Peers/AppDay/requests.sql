-- For pgbench: the same mix as requests.lua.
\set user random(1, :users)
\set kind random(1, 4)
\set ago random(0, 8)
\set steps random(1, 20000)
\if :kind = 1
select publish('token-' || :user, left(repeat('Good morning, all of you. ', 4), 80));
\elif :kind = 2
select set_steps('token-' || :user, current_date - :ago::int, :steps);
\elif :kind = 3
select feed('token-' || :user);
\else
select board('token-' || :user);
\endif
