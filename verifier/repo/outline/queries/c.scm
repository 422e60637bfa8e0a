(struct_specifier name: (type_identifier) @name body: (_)) @type
(union_specifier name: (type_identifier) @name body: (_)) @type
(enum_specifier name: (type_identifier) @name body: (_)) @type
(type_definition declarator: (type_identifier) @name) @type
(function_definition declarator: (function_declarator declarator: (identifier) @name)) @function
(function_definition declarator: (pointer_declarator (function_declarator declarator: (identifier) @name))) @function
(declaration declarator: (function_declarator declarator: (identifier) @name)) @function
(field_declaration declarator: [(field_identifier) @name (pointer_declarator (field_identifier) @name)]) @field
(enumerator name: (_) @name) @field
(init_declarator declarator: (identifier) @name) @variable
(preproc_def name: (_) @name) @variable
(preproc_function_def name: (_) @name) @function
(comment) @comment
(string_literal) @string
