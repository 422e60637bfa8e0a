(class name: [(constant) @name (scope_resolution name: (_) @name)]) @type
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @type
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(assignment left: [(constant) (identifier)] @name) @variable
(assignment left: (instance_variable) @name) @field
(call method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_macro "scope" "attr_reader" "attr_accessor" "has_many" "has_one" "belongs_to")) @field
(comment) @comment
[(string_content) (heredoc_content)] @string
