(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(union_item name: (_) @name) @type
(impl_item type: [(type_identifier) @name (generic_type type: (type_identifier) @name)]) @scope
(mod_item name: (_) @name body: (_)) @scope
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(field_declaration name: (_) @name) @field
(enum_variant name: (_) @name) @field
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(let_declaration pattern: (identifier) @name) @variable
[(line_comment) (block_comment)] @comment
(string_content) @string
