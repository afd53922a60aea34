" Sets up `rts lsp`: in Neovim 0.11 or later, and in Vim with vim-lsp. `let g:rts_lsp = 0` leaves it out.
if !get(g:, 'rts_lsp', 1) || !executable('rts')
  finish
endif

if has('nvim-0.11')
  lua vim.lsp.enable('rts')
else
  augroup rts_lsp
    autocmd!
    autocmd User lsp_setup call lsp#register_server({'name': 'rts', 'cmd': ['rts', 'lsp'], 'allowlist': ['rts']})
  augroup END
endif
