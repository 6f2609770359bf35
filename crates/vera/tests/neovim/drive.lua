-- Drives `vera lsp` from a headless Neovim (0.7 or later), and exits with 1 at the first surprise:
--
--   VERA=target/debug/vera nvim --headless --clean -n -c 'luafile crates/vera/tests/neovim/drive.lua'

local PATIENCE_MS = 60000

local LIBRARY = [[
module lib;

public fn leaf(@Int -> @Int)
  requires(true)
  ensures(@Int.result == @Int.0)
  effects(pure)
{
  @Int.0
}]]

local IMPORTER = [[
import lib;

public fn client(@Int -> @Int)
  requires(true)
  ensures(true)
  effects(pure)
{
  let @String = "😀é"; leaf(@Int.0)
}]]

local function expect(what, actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(what .. ': expected ' .. vim.inspect(expected) .. ', got ' .. vim.inspect(actual), 0)
  end
end

local function eventually(what, probe, expected)
  vim.wait(PATIENCE_MS, function() return vim.deep_equal(probe(), expected) end, 10)
  expect(what, probe(), expected)
end

local function expect_codes(what, buffer, expected)
  eventually(what, function()
    return vim.tbl_map(function(diagnostic) return diagnostic.code end, vim.diagnostic.get(buffer))
  end, expected)
end

local function line(buffer, number)
  return vim.api.nvim_buf_get_lines(buffer, number, number + 1, true)[1]
end

local function replace(buffer, number, old, new)
  local first, last = line(buffer, number):find(old, 1, true)
  vim.api.nvim_buf_set_text(buffer, number, first - 1, number, last, { new })
end

local function drive()
  local root = vim.fn.tempname() .. '/a b é'
  vim.fn.mkdir(root, 'p')
  local status
  local id = vim.lsp.start_client({
    cmd = { vim.fn.fnamemodify(vim.env.VERA, ':p'), 'lsp' },
    cmd_env = { VERA_CACHE = 'off' },
    root_dir = root,
    -- Neovim applies versioned edits, but older releases do not say so.
    capabilities = vim.tbl_deep_extend('force', vim.lsp.protocol.make_client_capabilities(), {
      workspace = { workspaceEdit = { documentChanges = true } },
    }),
    on_exit = function(code) status = code end,
  })

  local function open(name, text)
    local path = root .. '/' .. name
    vim.fn.writefile(vim.split(text, '\n'), path)
    vim.cmd('hide edit ' .. vim.fn.fnameescape(path))
    local buffer = vim.api.nvim_get_current_buf()
    vim.lsp.buf_attach_client(buffer, id)
    expect_codes('on opening ' .. name, buffer, { 'tier' })
    return buffer
  end

  local function request(buffer, method, params)
    local answers = vim.lsp.buf_request_sync(buffer, method, params, PATIENCE_MS)
    local answer = assert(answers and answers[id], method .. ' was not answered')
    expect('the error of ' .. method, answer.error, nil)
    return answer.result
  end

  local lib = open('lib.vera', LIBRARY)
  local main = open('main.vera', IMPORTER)
  local encoding = vim.lsp.get_client_by_id(id).offset_encoding

  local function at(text)
    vim.api.nvim_win_set_cursor(0, { 8, line(main, 7):find(text, 1, true) - 1 })
    return vim.lsp.util.make_position_params(0, encoding)
  end

  local hover = request(main, 'textDocument/hover', at('@Int.0'))
  assert(hover.contents.value:find('Int'), 'the hover names no type')
  local found = request(main, 'textDocument/definition', at('leaf'))
  found = found[1] or found
  expect('the definition', found.uri or found.targetUri, vim.uri_from_bufnr(lib))

  replace(main, 7, '@Int.0', '@Int.7')
  expect_codes('after a typo', main, { 'E130' })
  expect('the column', vim.diagnostic.get(main)[1].col, line(main, 7):find('@Int.7', 1, true) - 1)
  replace(main, 7, '@Int.7', '@Int.0')
  expect_codes('after mending the typo', main, { 'tier' })

  replace(lib, 3, 'true', '@Int.0 > 0')
  expect_codes('after an unsaved edit of the module', main, { 'E501' })
  replace(lib, 3, '@Int.0 > 0', 'true')
  expect_codes('after undoing it', main, { 'tier' })

  local added = request(lib, 'vera/addEffect', { uri = vim.uri_from_bufnr(lib), fn = 'leaf', effect = 'IO' })
  expect('what became of the effect', added.client, 'applied')
  expect('the rows', { line(lib, 5), line(main, 5) }, { '  effects(<IO>)', '  effects(<IO>)' })

  local edits = request(main, 'textDocument/formatting', vim.lsp.util.make_formatting_params({}))
  vim.lsp.util.apply_text_edits(edits, main, encoding)
  expect('the formatted call', line(main, 8), '  leaf(@Int.0)')

  vim.lsp.stop_client(id)
  eventually('the exit status', function() return status end, 0)
end

local passed, failure = pcall(drive)
io.stderr:write(passed and '\nneovim: passed\n' or '\nneovim: ' .. tostring(failure) .. '\n')
vim.cmd(passed and 'qall!' or 'cquit 1')
