-- For wrk: a quarter each of posts, day totals, feeds and boards, each by a random user.
-- Its arguments are a file with a user and their token on each line, a seed, and the days.

local users, days = {}, {}
local text = string.rep("Good morning, all of you. ", 4):sub(1, 80)

function init(arguments)
  for line in io.lines(arguments[1]) do
    local id, token = line:match("(%S+) (%S+)")
    users[#users + 1] = {id = id, head = " HTTP/1.1\r\nHost: tallybook\r\nAuthorization: Bearer " .. token .. "\r\n"}
  end
  math.randomseed(tonumber(arguments[2]))
  days = {unpack(arguments, 3)}
end

local function uuid()
  local function digits(count) return math.random(0, 16 ^ count - 1) end
  return string.format("%08x-%04x-4%03x-8%03x-%06x%06x", digits(7), digits(4), digits(3), digits(3), digits(6), digits(6))
end

local function command(name, user, body)
  return "POST /v1/commands/" .. name .. user.head .. "Content-Type: application/json\r\nIdempotency-Key: " .. uuid()
    .. "\r\nContent-Length: " .. #body .. "\r\n\r\n" .. body
end

function request()
  local user, kind = users[math.random(#users)], math.random(4)
  if kind == 1 then
    return command("post.publish", user, '{"feed":"user:' .. user.id .. '","text":"' .. text .. '"}')
  elseif kind == 2 then
    return command("activity.set", user, '{"date":"' .. days[math.random(#days)] .. '","steps":' .. math.random(20000) .. "}")
  elseif kind == 3 then
    return "GET /v1/queries/feed?feed=user:" .. user.id .. user.head .. "\r\n"
  end
  return "GET /v1/queries/leaderboard?board=health" .. user.head .. "\r\n"
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"requests":%d,"seconds":%f,"failed":%d,"p99":%f}\n', summary.requests, summary.duration / 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout, latency:percentile(99) / 1e6))
end
