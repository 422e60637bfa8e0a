(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @field))
(method_declaration name: (_) @name) @function
(enum_constant name: (_) @name) @field
(variable_declarator name: (identifier) @name) @variable
[(line_comment) (block_comment)] @comment
(string_literal) @string
