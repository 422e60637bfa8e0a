(class_declaration name: (type_identifier) @name) @type
(class_declaration name: (user_type (type_identifier) @name)) @scope
(protocol_declaration name: (type_identifier) @name) @type
(typealias_declaration name: (type_identifier) @name) @type
(function_declaration name: (simple_identifier) @name) @function
(protocol_function_declaration name: (simple_identifier) @name) @function
(enum_entry name: (simple_identifier) @name) @field
(property_declaration name: (pattern (simple_identifier) @name)) @variable
[(comment) (multiline_comment)] @comment
(line_str_text) @string
