#!/usr/bin/env bats
# Real documents, from profiles that are offline by themselves.
# shellcheck disable=SC2016 # the sandboxed program expands these

load ../e2e/helpers

@test "pandoc: converts with your own template, and to a Word file" {
    mkdir -p "$HOME/.local/share/pandoc/templates"
    echo 'mine: $body$' >"$HOME/.local/share/pandoc/templates/mine.html"
    echo '*text*' >in.md
    works bulle pandoc -- pandoc --template mine in.md
    prints_exactly "mine: <p><em>text</em></p>"
    works bulle pandoc -- pandoc in.md -o out.docx
    [[ -s out.docx ]]
}

@test "latex: makes a PDF with your own package and a font that has to be generated" {
    mkdir -p "$HOME/texmf/tex/latex"
    printf '%s\n' '\newcommand\mine{text}' >"$HOME/texmf/tex/latex/mine.sty"
    printf '%s\n' '\documentclass{article}\usepackage{mine}\usepackage[T1]{fontenc}' \
        '\begin{document}\mine\end{document}' >in.tex
    works bulle latex -- pdflatex -interaction=nonstopmode in.tex
    [[ -s in.pdf ]]
}

@test "pandoc with latex: makes a PDF" {
    echo '*text*' >in.md
    works bulle pandoc,latex -- pandoc in.md -o out.pdf
    [[ -s out.pdf ]]
}

@test "quarto: renders a page" {
    printf '%s\n' --- 'title: Page' --- '*text*' >in.qmd
    local prefix file
    prefix=$(realpath "$(dirname "$(command -v uv)")/../../quarto")
    PATH=$prefix/bin:$PATH
    # shellcheck source=/dev/null
    for file in "$prefix"/etc/conda/activate.d/{deno,quarto}*.sh; do source "$file"; done
    works bulle quarto -- quarto render in.qmd
    grep -q '<em>text</em>' in.html
}
