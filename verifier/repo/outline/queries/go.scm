(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (type_identifier) @owner
    (pointer_type (type_identifier) @owner)
    (generic_type type: (_) @owner)
    (pointer_type (generic_type type: (_) @owner))]))
  name: (_) @name) @function
(method_elem name: (_) @name) @function
(field_declaration name: (_) @name) @field
(const_spec name: (identifier) @name) @variable
(var_spec name: (identifier) @name) @variable
(short_var_declaration left: (expression_list (identifier) @name)) @variable
(comment) @comment
[(interpreted_string_literal) (raw_string_literal)] @string
