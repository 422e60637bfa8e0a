; Read together with ecmascript.scm.
(field_definition property: (_) @name) @field
[(string_fragment) (jsx_text)] @string
