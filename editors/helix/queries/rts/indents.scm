[(block) (list) (comprehension) (arguments) (parentheses)] @indent
["}" "]" ")"] @outdent
