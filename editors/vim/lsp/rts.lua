return {
  cmd = { "rts", "lsp" },
  filetypes = { "rts" },
  root_markers = { ".git" },
}
