(class_declaration name: (identifier) @name) @type
(interface_declaration name: (identifier) @name) @type
(struct_declaration name: (identifier) @name) @type
(record_declaration name: (identifier) @name) @type
(enum_declaration name: (identifier) @name) @type
(delegate_declaration name: (identifier) @name) @type
(method_declaration name: (identifier) @name) @function
(property_declaration name: (identifier) @name) @field
(enum_member_declaration name: (identifier) @name) @field
(variable_declarator name: (identifier) @name) @variable
(comment) @comment
[(string_literal) (verbatim_string_literal)] @string
