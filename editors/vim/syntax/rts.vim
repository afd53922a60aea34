" The lists of words are generated: see docs/editors.md.
if exists('b:current_syntax')
  finish
endif

syntax case match

" A later match wins.
syntax match rtsCall /\v<\k+\ze\(/
syntax match rtsFunction /\v<(abs|sign|floor|ceil|round|fract|sqrt|exp|log|sin|cos|tan|asin|acos|atan|atan2|pow|mod|min|max|clamp|mix|step|smoothstep|length|distance|normalize|dot|cross|reflect|len|sum|map|filter|enumerate|zip|reverse|flatten|range|linspace|sort|shuffle|unique|contains|index_of|any|all|str|number|split|join|trim|upper|lower|replace|starts_with|ends_with|keys|values|get|csv|json|lines|animations|rgb|hsv|viridis|magma|turbo|coolwarm|ramp|random|hash|noise|fbm|voronoi|checker|texture|sd_sphere|sd_box|sd_torus|sd_capsule|sd_cylinder|smooth_min|smooth_max|repeat|translate|scale|rotate_x|rotate_y|rotate_z|rotate|mirror|bounds|fit|ease_in|ease_out|ease_in_out|ease_back|ease_bounce|keyframes|print|assert)\ze\(/
syntax match rtsKind /\v<(camera|image|render|background|animation|sphere|quad|triangle|plane|disk|sdf|box|cylinder|cone|torus|lathe|prism|tube|surface|text|mesh|group|union|intersection|difference|record|light|spot|sun|matte|phong|metal|glass|plastic|pbr|emissive|unlit|shadow_catcher|sky|fog|volume|subsurface)\ze\s*\{/
syntax match rtsConstant /\v([^.]\.)@2<!<(pi|tau|frame|time|progress|white|gray|black|red|orange|yellow|green|cyan|blue|purple|pink|brown)>\(@!/
syntax match rtsField /\v<\k+\ze\s*:/
syntax match rtsKeyword /\v<(let|var|fn|for|in|if|else|while|break|continue|return|import)>/
syntax keyword rtsBoolean true false
syntax match rtsKeyword /\v<(param|as)>\ze\s+\k/

syntax match rtsNumber /\v(<\d[0-9_]*(\.\d[0-9_]*|\.([eE][-+]?\d)@=|\.(\.|\k)@!)?|\.@1<!\.\d[0-9_]*)([eE][-+]?\d[0-9_]*)?(deg|rad)?/
syntax match rtsColor /\v#(\x{6}|\x{3})>/
syntax region rtsString start=/"/ end=/"/ oneline
syntax region rtsComment start=+//+ end=/$/ contains=@Spell
syntax region rtsComment start=+/\*+ end=+\*/+ contains=@Spell
syntax sync ccomment rtsComment

highlight default link rtsKeyword Keyword
highlight default link rtsBoolean Boolean
highlight default link rtsCall Function
highlight default link rtsFunction Special
highlight default link rtsKind Type
highlight default link rtsConstant Constant
highlight default link rtsField Identifier
highlight default link rtsNumber Number
highlight default link rtsColor Constant
highlight default link rtsString String
highlight default link rtsComment Comment

let b:current_syntax = 'rts'
