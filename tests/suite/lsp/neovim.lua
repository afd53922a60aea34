-- Edits `scene.rts` through Neovim's own client, and saves. An error leaves the files as they were.

assert(vim.bo.filetype == "rts", "the file's type is not detected")
local buffer = vim.api.nvim_get_current_buf()
-- From 0.11 on, the plugin starts the server.
if vim.fn.has("nvim-0.11") == 0 then
  local setup = dofile(vim.env.SETUP .. "/lsp/rts.lua")
  vim.lsp.buf_attach_client(buffer, vim.lsp.start_client({ cmd = setup.cmd, root_dir = vim.fn.getcwd() }))
end

local function await(what, holds)
  assert(vim.wait(60000, holds, 10), what .. " never came")
end

local function line(number)
  return vim.api.nvim_buf_get_lines(buffer, number - 1, number, true)[1]
end

local function go_to(number, word)
  vim.api.nvim_win_set_cursor(0, { number, line(number):find(word, 1, true) - 1 })
end

local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, answer = next(assert(vim.lsp.buf_request_sync(buffer, "textDocument/" .. method, params, 60000)))
  return assert(answer.result, vim.inspect(answer))
end

await("a report", function() return #vim.diagnostic.get(buffer) == 1 end)
local report = vim.diagnostic.get(buffer)[1]
assert(line(report.lnum + 1):sub(report.col + 1, report.end_col) == "raduis", vim.inspect(report))

go_to(2, "raduis")
local range = vim.lsp.util.make_range_params(0, "utf-16").range
vim.lsp.util.apply_workspace_edit(ask("codeAction", { range = range, context = { diagnostics = {} } })[1].edit, "utf-16")
await("the end of the report", function() return #vim.diagnostic.get(buffer) == 0 end)

go_to(2, "크기")
await("a value", function() return ask("hover").contents.value:find("`1.5`", 1, true) ~= nil end)

vim.api.nvim_buf_set_lines(buffer, 2, 2, true, { "box{size:크}" })
go_to(3, "}")
local offers = vim.tbl_filter(function(offer) return offer.label == "크기" end, ask("completion"))
vim.lsp.util.apply_text_edits({ offers[1].textEdit }, buffer, "utf-16")

go_to(2, "크기")
vim.lsp.buf.rename("반지름")
await("the new name", function() return line(3) == "box{size:반지름}" end)

local format = vim.lsp.buf.format or function() vim.lsp.buf.formatting_sync(nil, 60000) end
format({ timeout_ms = 60000 })
vim.cmd("wall | qall")
