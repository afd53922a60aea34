if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=RtsIndent(v:lnum) indentkeys=0},0],0),0.,!^F,o,O
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

function! s:InText() abort
  return synIDattr(synID(line('.'), col('.'), 0), 'name') =~# '^rts\%(Comment\|String\)'
endfunction

" One level in from the line of the innermost open bracket, and another for a line that continues the one before.
function! RtsIndent(number) abort
  let line = getline(a:number)
  call cursor(a:number, 1)
  if a:number > 1 && synIDattr(synID(a:number, 1, 0), 'name') ==# 'rtsComment' && line !~# '^\s*/[/*]'
    return -1
  endif
  let opener = searchpair('[[({]', '', '[])}]', 'bnW', 's:InText()', 0, 200)
  if line =~# '^\s*[])}]'
    return opener > 0 ? indent(opener) : 0
  endif
  let continues = line =~# '\v^\s*(\.[^.0-9]|\.$|([-+*/%^<>]|[<>=!]\=|\&\&|\|\|) )'
  return (opener > 0 ? indent(opener) + shiftwidth() : 0) + continues * shiftwidth()
endfunction
