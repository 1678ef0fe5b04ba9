package reporters

var MarkdownUpTo = markdownWithin
