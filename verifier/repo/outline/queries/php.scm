(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(property_element name: (_) @name) @field
(enum_case name: (_) @name) @field
(const_element . (name) @name) @variable
(comment) @comment
(string_content) @string
