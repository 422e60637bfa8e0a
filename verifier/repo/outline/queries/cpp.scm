; Read together with c.scm.
(class_specifier name: (type_identifier) @name body: (_)) @type
(alias_declaration name: (_) @name) @type
(function_declarator declarator: (field_identifier) @name) @function
(function_definition declarator: (function_declarator declarator:
  (qualified_identifier scope: (namespace_identifier) @owner name: (identifier) @name))) @function
