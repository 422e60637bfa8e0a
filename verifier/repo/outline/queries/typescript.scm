; Read together with ecmascript.scm.
(public_field_definition name: (_) @name) @field
(string_fragment) @string
(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(enum_body name: (_) @name @field)
(enum_assignment name: (_) @name) @field
(property_signature name: (property_identifier) @name) @field
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(function_signature name: (_) @name) @function
