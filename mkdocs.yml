site_name: hcai-envs
site_description: Do a person and an AI together beat the better of the two alone?
strict: true
use_directory_urls: false # so that the built pages also open from disk

theme:
  name: material
  font: false # the default fonts come from a CDN
  features:
    - navigation.footer
    - navigation.sections
    - search.highlight

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, benchmarks]
          options:
            docstring_style: google
            show_root_heading: true
            show_source: false

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Glossary: glossary.md
  - Guides:
      - Run a study: guides/studies.md
      - Design a team in which the person is needed: guides/who-knows-what.md
      - Score your own data: guides/tables.md
      - Run a study with people: guides/sessions.md
      - Run a study online: guides/online.md
      - Run an advice experiment: guides/advice-experiment.md
      - Use a language model: guides/language-models.md
      - Play and replay: guides/playing.md
      - Use your own agent: guides/partners.md
      - Use the environments: guides/environments.md
      - Train a partner: guides/training.md
      - Teach a partner what people want: guides/teaching.md
      - Teach by demonstration: guides/demonstrations.md
      - Collect ratings: guides/rating.md
      - Fit a model of people: guides/fitting.md
      - Study how people use cues: guides/cues.md
      - Study phishing training: guides/phishing.md
      - Study risky choice: guides/gambles.md
      - Use public data: guides/public-data.md
      - Add a task: guides/extending.md
      - Give a task screens: guides/screens.md
  - Tasks:
      - Kitchen: tasks/kitchen.md
      - Team defence: tasks/cyber.md
      - CAGE-2: tasks/cage2.md
      - Stopping: tasks/stopping.md
      - Advice: tasks/advice.md
      - Gambles: tasks/gambles.md
      - Cues: tasks/cues.md
      - Phishing: tasks/phishing.md
  - Reference:
      - Commands: reference/commands.md
      - Study file: reference/study-file.md
      - rho: reference/rho.md
      - Table formats: reference/table-formats.md
      - Records: reference/records.md
      - IBL engine: reference/ibl.md
      - Architecture: reference/architecture.md
      - Python API:
          - hcai_envs: reference/api/envs.md
          - hcai_agents: reference/api/agents.md
          - hcai_bench: reference/api/bench.md
  - Results:
      - Teams: results/teams.md
      - Who knows what: results/who-knows-what.md
      - Partners: results/partners.md
      - Teaching: results/teaching.md
      - Demonstrations: results/demonstrations.md
      - Models of people: results/people.md
      - Advice: results/advice.md
      - Gambles: results/gambles.md
      - Cues: results/cues.md
      - Phishing: results/phishing.md
      - Language models: results/language-models.md
      - Fidelity: results/fidelity.md
      - Statistics: results/statistics.md
      - Speed: results/speed.md
