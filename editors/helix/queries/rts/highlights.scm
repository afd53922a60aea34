; Generated from editors/tree-sitter/queries/highlights.scm, with Helix's names.

(identifier) @variable

((identifier) @constant.builtin
  (#any-of? @constant.builtin "pi" "tau" "frame" "time" "progress" "white" "gray" "black" "red" "orange" "yellow" "green" "cyan" "blue" "purple" "pink" "brown"
  ))

(parameter name: (identifier) @variable.parameter)
(import alias: (identifier) @namespace)
(field name: (identifier) @variable.other.member)
(member name: (identifier) @variable.other.member)
(function name: (identifier) @function)
(call function: [(identifier) @function (member name: (identifier) @function)])

((call function: [(identifier) @function.builtin (member name: (identifier) @function.builtin)])
  (#any-of? @function.builtin "abs" "sign" "floor" "ceil" "round" "fract" "sqrt" "exp" "log" "sin" "cos" "tan" "asin" "acos" "atan" "atan2" "pow" "mod" "min" "max" "clamp" "mix" "step" "smoothstep" "length" "distance" "normalize" "dot" "cross" "reflect" "len" "sum" "map" "filter" "enumerate" "zip" "reverse" "flatten" "range" "linspace" "sort" "shuffle" "unique" "contains" "index_of" "any" "all" "str" "number" "split" "join" "trim" "upper" "lower" "replace" "starts_with" "ends_with" "keys" "values" "get" "csv" "json" "lines" "animations" "rgb" "hsv" "viridis" "magma" "turbo" "coolwarm" "ramp" "random" "hash" "noise" "fbm" "voronoi" "checker" "texture" "sd_sphere" "sd_box" "sd_torus" "sd_capsule" "sd_cylinder" "smooth_min" "smooth_max" "repeat" "translate" "scale" "rotate_x" "rotate_y" "rotate_z" "rotate" "mirror" "bounds" "fit" "ease_in" "ease_out" "ease_in_out" "ease_back" "ease_bounce" "keyframes" "print" "assert"
  ))

((node kind: (identifier) @type.builtin)
  (#any-of? @type.builtin "camera" "image" "render" "background" "animation" "sphere" "quad" "triangle" "plane" "disk" "sdf" "box" "cylinder" "cone" "torus" "lathe" "prism" "tube" "surface" "text" "mesh" "group" "union" "intersection" "difference" "record" "light" "spot" "sun" "matte" "phong" "metal" "glass" "plastic" "pbr" "emissive" "unlit" "shadow_catcher" "sky" "fog" "volume" "subsurface"
  ))

(number) @constant.numeric
(color) @constant
(boolean) @constant.builtin.boolean
(string) @string
(comment) @comment

; Keywords
["let" "var" "fn" "for" "in" "if" "else" "while" "break" "continue" "return" "import" "param" "as"
] @keyword

["+" "-" "*" "/" "%" "^" "!" "==" "!=" "<" "<=" ">" ">=" "&&" "||" ".." "..=" "=" "+=" "-=" "*=" "/="] @operator
["(" ")" "[" "]" "{" "}" "|"] @punctuation.bracket
["," ";" ":" "."] @punctuation.delimiter
