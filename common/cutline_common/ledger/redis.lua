-- The atomic steps of the Redis ledger. ARGV[1] names a step, and ARGV[2] holds its arguments in JSON.
-- An entry's id is its job and its key, joined by a space.
local call = redis.call
local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6
local steps = {}

local function shared(name) return 'cutline:' .. name end
local function own(job, name) return 'cutline:job:' .. job .. ':' .. name end
local function time(seconds) return string.format('%.6f', seconds) end

local function enter(job, key, stage, due)
  call('ZADD', shared('due:' .. stage), time(due), job .. ' ' .. key)
  call('HINCRBY', own(job, 'state'), 'open', 1)
end

local function drop(job, key)
  for _, name in ipairs({'messages', 'urls', 'attempts'}) do call('HDEL', own(job, name), key) end
end

local function count(job, counts)
  for name, n in pairs(counts) do
    call('HINCRBY', own(job, 'counts'), name, n)
    call('HINCRBY', own('', 'counts'), name, n)
  end
end

local function holds_lease(job, key, token) return call('HGET', own(job, 'tokens'), key) == token end

local function unmoved(job, turn)
  local state = call('HMGET', own(job, 'state'), 'open', 'turn', 'finished')
  return state[1] == '0' and tonumber(state[2]) == turn and state[3] == '0'
end

local function clear(job, names)
  for _, name in ipairs(names) do call('UNLINK', own(job, name)) end
end

function steps.add(job, tasks)
  for i, task in ipairs(tasks) do
    local key, url, phase, is_page, message = unpack(task)
    if call('SADD', own(job, 'seen'), key) == 1 then
      call('HSET', own(job, 'messages'), key, message)
      call('HSET', own(job, 'urls'), key, url)
      if phase == 0 then
        enter(job, key, 'fetcher', now - 1 + i / 1e6)
      else
        call('ZADD', own(job, 'held'), phase, key)
        if not is_page then call('SADD', own(job, 'not-pages'), key) end
      end
    end
  end
end

function steps.create(job, record, tasks)
  if call('ZADD', shared('jobs'), 0, job) == 0 then return end
  call('HSET', own(job, 'state'), 'record', record, 'finished', 0, 'open', 0, 'turn', 0)
  steps.add(job, tasks)
end

function steps.states(only)
  local states = {}
  for _, job in ipairs(only and {only} or call('ZRANGE', shared('jobs'), 0, -1)) do
    local s = call('HMGET', own(job, 'state'), 'finished', 'open', 'turn')
    if s[1] then states[#states + 1] = {job, s[1], s[2], call('ZCARD', own(job, 'held')), s[3]} end
  end
  return states
end

local function due(stage, limit)
  local ids = call('ZRANGEBYSCORE', shared('leased:' .. stage), '-inf', time(now), 'LIMIT', 0, 1)
  return ids[1] and ids or call('ZRANGEBYSCORE', shared('due:' .. stage), '-inf', time(now), 'LIMIT', 0, limit)
end

function steps.is_due(stage) return #due(stage, 1) end

function steps.depths(stages)
  local depths = {}
  for i, stage in ipairs(stages) do
    depths[i] = call('ZCARD', shared('due:' .. stage)) + call('ZCARD', shared('leased:' .. stage))
  end
  return depths
end

function steps.claim(stage, limit, token, lease)
  local claims = {}
  for i, id in ipairs(due(stage, limit)) do
    local job, key = string.match(id, '^(%S+) (.*)$')
    call('ZREM', shared('due:' .. stage), id)
    call('ZADD', shared('leased:' .. stage), time(now + lease), id)
    call('HSET', own(job, 'tokens'), key, token)
    claims[i] = {
      job, key, call('HGET', own(job, 'urls'), key), call('HGET', own(job, 'messages'), key) or '',
      call('HGET', own(job, 'attempts'), key) or 0, call('HINCRBY', own(job, 'strikes'), key, 1) - 1,
    }
  end
  return claims
end

function steps.renew(claims, lease)
  for _, claim in ipairs(claims) do
    local job, key, stage, token = unpack(claim)
    if holds_lease(job, key, token) then
      call('ZADD', shared('leased:' .. stage), time(now + lease), job .. ' ' .. key)
    end
  end
end

local function apply(move, max_log)
  local job, key, stage, token = unpack(move.claim)
  if not holds_lease(job, key, token) then return end
  call('ZREM', shared('leased:' .. stage), job .. ' ' .. key)
  call('HDEL', own(job, 'tokens'), key)
  call('HDEL', own(job, 'strikes'), key)
  call('HINCRBY', own(job, 'state'), 'open', -1)
  if move.state == 'done' then
    drop(job, key)
  else
    call('HSET', own(job, 'messages'), key, move.message)
    call('HSET', own(job, 'attempts'), key, move.attempts)
    if move.state == 'due' then
      enter(job, key, move.stage, now + move.delay)
    else
      call('RPUSH', own(job, 'failed'), move.stage .. ' ' .. key)
      call('RPUSH', own(job, 'problems'), move.problem)
    end
  end
  steps.add(job, move.tasks)
  count(job, move.counts)
  for _, line in ipairs(move.log) do
    if call('LLEN', own(job, 'log')) < max_log then call('RPUSH', own(job, 'log'), line) end
  end
end

function steps.settle(moves, max_log)
  local jobs, idle = {}, {}
  for _, move in ipairs(moves) do
    apply(move, max_log)
    jobs[move.claim[1]] = true
  end
  for job in pairs(jobs) do
    if call('HGET', own(job, 'state'), 'open') == '0' then idle[#idle + 1] = job end
  end
  return idle
end

function steps.held(job, limit)
  local phase, held = call('ZRANGE', own(job, 'held'), 0, 0, 'WITHSCORES')[2], {}
  if not phase then return held end
  for i, key in ipairs(call('ZRANGEBYSCORE', own(job, 'held'), phase, phase, 'LIMIT', 0, limit)) do
    held[i] = {key, 1 - call('SISMEMBER', own(job, 'not-pages'), key)}
  end
  return held
end

function steps.release(job, turn, admit, refuse, counts)
  if not unmoved(job, turn) then return end
  call('HINCRBY', own(job, 'state'), 'turn', 1)
  for i, key in ipairs(admit) do
    call('ZREM', own(job, 'held'), key)
    enter(job, key, 'fetcher', now - 1 + i / 1e6)
  end
  for _, key in ipairs(refuse) do
    call('ZREM', own(job, 'held'), key)
    drop(job, key)
  end
  count(job, counts)
end

local working_keys = {'seen', 'notes', 'holds', 'not-pages'}

function steps.finish(job, turn, record, final_record)
  if not unmoved(job, turn) or call('EXISTS', own(job, 'held')) == 1 then return end
  if call('EXISTS', own(job, 'failed')) == 0 then
    record = final_record
    clear(job, working_keys)
  end
  call('HSET', own(job, 'state'), 'finished', 1, 'record', record)
end

function steps.retry(job, prefix)
  local failed = call('LRANGE', own(job, 'failed'), 0, -1)
  for _, entry in ipairs(failed) do
    local stage, key = string.match(entry, '^(%S+) (.*)$')
    call('HDEL', own(job, 'attempts'), key)
    call('HSET', own(job, 'state'), 'finished', 0)
    enter(job, key, stage, now)
  end
  for _, name in ipairs(call('HKEYS', own(job, 'counts'))) do
    if string.sub(name, 1, #prefix) == prefix then call('HDEL', own(job, 'counts'), name) end
  end
  clear(job, {'failed', 'problems'})
  return #failed
end

function steps.forget(job)
  if call('HGET', own(job, 'state'), 'finished') ~= '1' then return end
  call('ZREM', shared('jobs'), job)
  clear(job, working_keys)
  clear(job, {'state', 'messages', 'urls', 'attempts', 'failed', 'problems', 'counts', 'log'})
end

function steps.write(job, notes)
  for key, value in pairs(notes) do
    call('HSET', own(job, 'notes'), key, value)
    call('HDEL', own(job, 'holds'), key)
  end
end

function steps.append(job, notes)
  for _, note in ipairs(notes) do
    call('HSET', own(job, 'notes'), note[1], (call('HGET', own(job, 'notes'), note[1]) or '') .. note[2])
  end
end

local function held_by_another(job, key, entry)
  local token, holder = string.match(call('HGET', own(job, 'holds'), key) or '', '^(%S+) (.*)$')
  if not holder or holder == entry or not holds_lease(job, holder, token) then return false end
  return tonumber(call('ZSCORE', shared('leased:fetcher'), job .. ' ' .. holder) or 0) > now
end

function steps.reserve(job, keys, entry, token)
  local taken = {}
  for i, key in ipairs(keys) do
    local free = call('HEXISTS', own(job, 'notes'), key) == 0 and not held_by_another(job, key, entry)
    if free then call('HSET', own(job, 'holds'), key, token .. ' ' .. entry) end
    taken[i] = free and 1 or 0
  end
  return taken
end

function steps.pace(host, interval)
  local turn = math.max(now, tonumber(call('GET', shared('turn:' .. host)) or 0))
  call('SET', shared('turn:' .. host), time(turn + interval), 'EX', math.ceil(turn + interval - now) + 1)
  return time(turn - now)
end

return steps[ARGV[1]](unpack(cjson.decode(ARGV[2])))
