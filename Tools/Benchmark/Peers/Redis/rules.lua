#!lua name=night
-- The rules of the SQLite peer, as one Redis function for each command.
-- A rule checks everything, then calls `append`, then writes. It returns a position or a refusal's code.

local SECOND, MINUTE, HOUR, DAY = 1000, 60000, 3600000, 86400000
local LONGEST_WORKOUT, LONGEST_POMODORO, QUESTION_POINTS, MOST_AHEAD = 1500, 240, 1000, 5 * MINUTE
local NOW, ID, ACTOR, AT, FIELDS = 1, 2, 3, 4, 5

-- Globals can be reached only once a function runs, and locals are faster.
local call, floor, min, max, pack, unpack_row
local command_name, command

-- A row of the log is the time of recording, then the event.
local function event() return command_name .. '\t' .. table.concat(command, '\t', ACTOR) end

local function append()
  local position = call('RPUSH', 'log', command[NOW] .. '\t' .. event())
  call('HSET', 'receipts', command[ID], position)
  return position
end

local function answer_retry(position)
  local row = call('LINDEX', 'log', position - 1)
  return row:sub(row:find('\t') + 1) == event() and -position or { ok = 'id_reused' }
end

local function exists(user) return call('HEXISTS', 'users', user) == 1 end

local function rule(name, by_operator, decide)
  redis.register_function(name, function(_, arguments)
    if not call then
      call, floor, min, max = redis.call, math.floor, math.min, math.max
      pack, unpack_row = struct.pack, struct.unpack
    end
    command_name, command = name, arguments
    local earlier = call('HGET', 'receipts', command[ID])
    if earlier then return answer_retry(earlier) end
    local actor, at = command[ACTOR], tonumber(command[AT])
    if at > command[NOW] + MOST_AHEAD or (actor == '' and not by_operator) then return { ok = 'invalid' } end
    local outcome = actor ~= '' and by_operator and 'forbidden' or decide(actor, at, unpack(command, FIELDS))
    if type(outcome) == 'number' then return outcome end
    -- Whoever is admitted or has a task exists, so most commands are spared this look-up.
    return { ok = actor ~= '' and not exists(actor) and 'not_found' or outcome }
  end)
end

local OPERATOR, USER = true, false

-- Accounts and shows

rule('user_register', OPERATOR, function(_, _, user, username)
  if exists(user) or call('HSETNX', 'usernames', username:lower(), user) == 0 then return 'conflict' end
  call('HSET', 'users', user, username)
  return append()
end)

rule('show_schedule', OPERATOR, function(_, _, show, _, starts, ends)
  local days = pack('ii', floor(starts / DAY), floor(ends / DAY))
  return call('HSETNX', 'shows', show, days) == 1 and append() or 'conflict'
end)

rule('show_admit', OPERATOR, function(_, _, show, user)
  if call('HEXISTS', 'shows', show) == 0 or not exists(user) then return 'not_found' end
  call('HSETNX', 'admissions:' .. show, user, '0')
  return append()
end)

-- An attendee's points from the wall, which the admission holds; false for anyone else.
local function wall_points(user, at, show, first_day, last_day)
  local day = floor(at / DAY)
  return first_day <= day and day <= last_day and call('HGET', 'admissions:' .. show, user)
end

rule('post_publish', USER, function(user, at, feed, text)
  if feed:sub(1, 5) ~= 'wall:' or text == '' then return 'invalid' end
  local show = feed:sub(6)
  local days = call('HGET', 'shows', show)
  if not days then return 'not_found' end
  local earned = wall_points(user, at, show, unpack_row('ii', days))
  if not earned then return 'forbidden' end

  local position = append()
  call('RPUSH', feed, position)
  if earned ~= '100' then
    call('HINCRBY', 'admissions:' .. show, user, '10')
    call('ZINCRBY', 'board:show:' .. show .. ':all:0', '10', user)
  end
  return position
end)

-- Quizzes

-- When it was opened and closed; its show, with the first and last day; choices, the right one, the limit.
local QUESTION = 'ddsiiiii'

rule('question_add', OPERATOR, function(_, _, question, show, choices, correct, seconds)
  local days = call('HGET', 'shows', show)
  if not days then return 'not_found' end
  local first_day, last_day = unpack_row('ii', days)
  local row = pack(QUESTION, 0, 0, show, first_day, last_day, choices, correct, seconds * SECOND)
  return call('HSETNX', 'questions', question, row) == 1 and append() or 'conflict'
end)

rule('question_open', OPERATOR, function(_, at, question)
  local row = call('HGET', 'questions', question)
  if not row then return 'not_found' end
  if unpack_row(QUESTION, row) ~= 0 then return 'conflict' end
  call('HSET', 'questions', question, pack('d', at) .. row:sub(9))
  return append()
end)

rule('question_close', OPERATOR, function(_, at, question)
  local row = call('HGET', 'questions', question)
  if not row then return 'not_found' end
  local opened, closed, show = unpack_row(QUESTION, row)
  if opened == 0 or closed ~= 0 then return 'conflict' end
  call('HSET', 'questions', question, pack('dd', opened, at) .. row:sub(17))
  local board, answers = 'board:show:' .. show .. ':all:0', call('HGETALL', 'answers:' .. question)
  for i = 1, #answers, 2 do
    local _, points = unpack_row('ii', answers[i + 1])
    if points > 0 then call('ZINCRBY', board, points, answers[i]) end
  end
  return append()
end)

local function points_after(elapsed, limit)
  if elapsed < SECOND / 2 then return QUESTION_POINTS end
  return floor((QUESTION_POINTS * (2 * limit - elapsed) + limit) / (2 * limit))
end

rule('quiz_answer', USER, function(user, at, question, choice)
  local row = call('HGET', 'questions', question)
  if not row then return 'not_found' end
  local opened, closed, show, first_day, last_day, choices, correct, limit = unpack_row(QUESTION, row)
  choice = tonumber(choice)
  if choice < 0 or choice >= choices then return 'invalid' end
  if not wall_points(user, at, show, first_day, last_day) then return 'forbidden' end
  local elapsed = at - opened
  if opened == 0 or closed ~= 0 or elapsed < 0 or elapsed > limit then return 'conflict' end

  local answer = pack('ii', choice, choice == correct and points_after(elapsed, limit) or 0)
  return call('HSETNX', 'answers:' .. question, user, answer) == 1 and append() or 'conflict'
end)

-- Health

local EXERCISE, MEDITATION, ENERGY, DISTANCE, CYCLING = 1, 2, 3, 4, 5
local MOST_IN_A_DAY = { 1500, 1500, 30000, 400000, 1200000 }

-- The metrics that a kind's minutes and meters go to.
local KINDS = {
  walk = { EXERCISE, DISTANCE }, run = { EXERCISE, DISTANCE }, hike = { EXERCISE, DISTANCE },
  cycle = { EXERCISE, CYCLING }, swim = { EXERCISE }, strength = { EXERCISE }, yoga = { EXERCISE },
  meditation = { MEDITATION }, other = { EXERCISE },
}

local function health_points(totals)
  return totals[EXERCISE] + totals[MEDITATION] + floor((2 * totals[ENERGY] + 5) / 10)
    + floor(totals[DISTANCE] / 1000) * 5 + floor(totals[CYCLING] / 1000) * 3
end

local function repeats_a_workout(user, kind, start, finish)
  local nearby = call('ZRANGEBYSCORE', 'workouts:' .. user, start - LONGEST_WORKOUT * MINUTE, finish)
  for i = 1, #nearby do
    local other_kind, from, to = unpack_row('sdd', nearby[i])
    local shared = min(to, finish) - max(from, start)
    if other_kind == kind and 2 * shared > min(to - from, finish - start) then return true end
  end
end

rule('workout_log', USER, function(user, at, kind, starts, minutes, meters, kcal)
  local metrics, start = KINDS[kind], tonumber(starts)
  minutes, meters, kcal = tonumber(minutes), tonumber(meters) or 0, tonumber(kcal) or 0
  if not metrics or minutes <= 0 or meters < 0 or kcal < 0 or start > at + DAY then return 'invalid' end

  local day = floor(start / DAY)
  local day_text = tostring(day)
  local row = call('HGET', 'totals:' .. day_text, user)
  if not row and not exists(user) then return 'not_found' end
  local totals = row and { unpack_row('iiiii', row) } or { 0, 0, 0, 0, 0 }
  local before = health_points(totals)
  totals[metrics[1]] = totals[metrics[1]] + minutes
  totals[ENERGY] = totals[ENERGY] + kcal
  if metrics[2] then totals[metrics[2]] = totals[metrics[2]] + meters end
  for metric = 1, #MOST_IN_A_DAY do
    if totals[metric] > MOST_IN_A_DAY[metric] then return 'invalid' end
  end
  local finish = start + minutes * MINUTE
  if repeats_a_workout(user, kind, start, finish) then return 'conflict' end

  call('ZADD', 'workouts:' .. user, starts, pack('sdd', kind, start, finish))
  call('HSET', 'totals:' .. day_text, user, pack('iiiii', unpack(totals, 1, 5)))
  local gain = tostring(health_points(totals) - before)
  call('ZINCRBY', 'board:health:day:' .. day_text, gain, user)
  call('ZINCRBY', 'board:health:week:' .. day - (day + 3) % 7, gain, user) -- Day 0 was a Thursday.
  call('ZINCRBY', 'board:health:all:0', gain, user)
  return append()
end)

-- Focus

rule('task_add', USER, function(user, _, task)
  if not exists(user) then return 'not_found' end
  return call('HSETNX', 'tasks', task, user) == 1 and append() or 'conflict'
end)

-- The start of a pomodoro that covers some of the time from `from` up to `to`.
local function find_pomodoro(user, from, to)
  local last = call('ZREVRANGEBYSCORE', 'pomodoros:' .. user, to - 1, '-inf', 'LIMIT', '0', '1')[1]
  if not last then return end
  local finish, start = unpack_row('ds', last)
  return finish > from and start
end

rule('pomodoro_start', USER, function(user, at, task, minutes)
  minutes = tonumber(minutes)
  if minutes <= 0 or minutes > LONGEST_POMODORO then return 'invalid' end
  if call('HGET', 'tasks', task) ~= user then return 'not_found' end
  local finish = at + minutes * MINUTE
  if find_pomodoro(user, at, finish) then return 'conflict' end
  call('ZADD', 'pomodoros:' .. user, command[AT], pack('dss', finish, command[AT], task))
  return append()
end)

rule('pomodoro_interrupt', USER, function(user, at, kind)
  if kind ~= 'internal' and kind ~= 'external' then return 'invalid' end
  local start = find_pomodoro(user, at, at + 1)
  if not start then return 'conflict' end
  call('HINCRBY', 'interrupted:' .. kind, user .. ':' .. start, '1')
  call('HINCRBY', 'interruptions:' .. kind .. ':' .. floor(at / HOUR), user, '1')
  return append()
end)
