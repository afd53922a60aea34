autocmd BufNewFile,BufRead *.rts set filetype=rts
