"""The workbench: static files in `static/`, and the JSON that they show, made in `views/`.

To add a page, write a function of the knowledge base and the parameters in `views/`, and name it in `VIEWS` of
`routes.py`. Then write a module in `static/pages/` that exports `render(parameters, signal)`, and name it in `PAGES` of
`app.js`. Users' text reaches a page only as text nodes; the Content-Security-Policy and its Trusted Types rule hold it
to that.
"""
