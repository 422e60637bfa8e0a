(class_declaration name: (_) @name) @type
(object_declaration name: (_) @name) @type
(type_alias type: (identifier) @name) @type
(function_declaration name: (_) @name) @function
(class_parameter (identifier) @name) @field
(enum_entry (identifier) @name) @field
(property_declaration (variable_declaration (identifier) @name)) @variable
[(line_comment) (block_comment)] @comment
(string_content) @string
