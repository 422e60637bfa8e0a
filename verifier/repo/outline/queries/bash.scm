(function_definition name: (word) @name) @function
(variable_assignment name: (variable_name) @name) @variable
(comment) @comment
[(string_content) (raw_string) (heredoc_content)] @string
