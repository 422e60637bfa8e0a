(class_definition name: (identifier) @name) @type
(function_definition name: (identifier) @name) @function
(assignment left: (identifier) @name) @variable
(assignment left: (attribute object: (identifier) @_self attribute: (identifier) @name)
  (#eq? @_self "self")) @field
(comment) @comment
(expression_statement . (string) @comment .)
(string_content) @string
