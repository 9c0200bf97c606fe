-- For wrk: posts the file `body`. A delivery id is new in each request.
wrk.method = "POST"
wrk.body = io.open("body", "rb"):read("*a")

function init()
  local whole = wrk.format()
  local before, after = whole:match("^(.-)NEW%-ID(.*)$")
  request = function()
    return before and string.format("%s%08x-%08x%s", before, math.random(2 ^ 31), math.random(2 ^ 31), after) or whole
  end
end

function done(summary)
  print(summary.requests, summary.errors.status)
end
