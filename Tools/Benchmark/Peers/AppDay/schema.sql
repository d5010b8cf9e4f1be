-- The app day in PostgreSQL. Each request is one call, which first looks its token up. Set `users` to their number.

create table users (id int primary key, name text not null);
create table tokens (hash bytea primary key, "user" int not null, expires timestamptz not null);
create table events (
  position bigint generated always as identity primary key,
  "user" int not null, id uuid not null, type text not null, at timestamptz not null default now(), data jsonb not null,
  unique ("user", id)
);
create table posts (feed int, position bigint, author int not null, text text not null, at timestamptz not null,
  primary key (feed, position));
create table days ("user" int, day date, steps int not null, points int not null, primary key ("user", day));
create table scores (period text, "user" int, points int not null, since bigint not null, primary key (period, "user"));
create index on scores (period, points desc, since);

create function holder(token text) returns int language plpgsql stable as $$
declare found int;
begin
  select "user" into strict found from tokens where hash = sha256(token::bytea) and expires > now();
  return found;
end $$;

create function publish(token text, body text) returns bigint language plpgsql as $$
declare
  actor int := holder(token);
  recorded bigint;
begin
  insert into events ("user", id, type, data)
  values (actor, gen_random_uuid(), 'post.published', jsonb_build_object('text', body)) returning position into recorded;
  insert into posts values (actor, recorded, actor, body, now());
  return recorded;
end $$;

create function set_steps(token text, dated date, counted int) returns bigint language plpgsql as $$
declare
  actor int := holder(token);
  earned int := round(counted * 0.005);
  earlier int;
  recorded bigint;
begin
  insert into events ("user", id, type, data)
  values (actor, gen_random_uuid(), 'activity.stated', jsonb_build_object('date', dated, 'steps', counted))
  returning position into recorded;
  select points into earlier from days where "user" = actor and day = dated for update;
  insert into days values (actor, dated, counted, earned)
  on conflict ("user", day) do update set steps = counted, points = earned;
  insert into scores
  select period, actor, earned - coalesce(earlier, 0), recorded
  from unnest(array['all', to_char(dated, 'IYYY-"W"IW'), dated::text]) period
  on conflict (period, "user") do update set points = scores.points + excluded.points, since = excluded.since;
  return recorded;
end $$;

create function feed(token text) returns json language plpgsql stable as $$
declare reader int := holder(token);
begin
  return (
    select json_agg(page) from (
      select position, author, name, text, at from posts join users on id = author
      where posts.feed = reader order by position desc limit 20
    ) page);
end $$;

create function board(token text) returns json language plpgsql stable as $$
begin
  perform holder(token);
  return (
    select json_agg(page) from (
      select rank() over (order by points desc), "user", name, points
      from (select * from scores where period = 'all' order by points desc, since limit 20) top join users on id = "user"
    ) page);
end $$;

insert into users select n, 'fan' || n from generate_series(1, :users) n;
insert into tokens select sha256(('token-' || id)::bytea), id, now() + '90 days' from users;
select count(set_steps('token-' || id, current_date, 1000 + id % 9000)) from users;
vacuum analyze;
checkpoint;
