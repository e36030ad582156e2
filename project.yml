title: "spacy-stackprop"
description: >
  Train a stack-propagation tagger and parser on a Universal Dependencies treebank,
  score it, and build an installable wheel.

vars:
  # A folder of .conllu files, or a UD name such as UD_English-EWT.
  treebank: "assets/UD_English-Sample"
  # With its "r", or the command line would read 2.10 as 2.1.
  release: "r2.16"
  # A config file, or a shipped config such as zhang_weiss or yang+pipeline.
  config: "default"
  # Changes to it, such as " --training.max_steps 2000". On the command line, this
  # and the next need the leading space, or spaCy takes them as its own options.
  settings: ""
  # For `distill`: a file or folder of raw text, and the teacher's config.
  text: "texts"
  teacher: "transformer"
  # For `english`: the folders of nltk_data and of edited prose, and two treebanks.
  nltk_data: "nltk_data"
  prose: "prose"
  ewt: "UD_English-EWT"
  pud: "UD_English-PUD"
  # Which part of the papers' grid to train, such as " --paper yang --treebank eu".
  grid: ""

# A step calls `stackprop` through cli.project, which takes off the quotes that Windows
# leaves on its arguments.
workflows:
  all: [fetch, convert, configure, train, evaluate, package]
  distill: [fetch, convert, teacher, student, evaluate, package]
  english: [english-text, english-teacher, english-student, english-refit, english-bundle]
  reproduce: [grid]

commands:
  - name: fetch
    help: "Download the treebank, if it is a UD name"
    script:
      - 'python -m spacy_stackprop.cli.project fetch "${vars.treebank}" treebanks --release ${vars.release}'

  - name: convert
    help: "Check the treebank and write its splits to corpus/"
    script:
      - 'python -m spacy_stackprop.cli.project convert "${vars.treebank}" corpus --release ${vars.release}'

  - name: configure
    help: "Write the config, with the settings, to corpus/config.cfg"
    script:
      - 'python -m spacy_stackprop.cli.project config "${vars.config}" -o corpus/config.cfg --spare-edits ${vars.settings}'

  - name: train
    help: "Train, or go on from a stopped run with the same settings"
    script:
      - 'python -m spacy_stackprop.cli.project train corpus training --resume --overwrite --config corpus/config.cfg'

  - name: teacher
    help: "Train the teacher in teacher/"
    script:
      - 'python -m spacy_stackprop.cli.project train corpus teacher --resume --overwrite --config "${vars.teacher}"'

  - name: student
    help: "Have the teacher parse the text, and train on that and on the treebank"
    script:
      - 'python -m spacy_stackprop.cli.project distill teacher "${vars.text}" corpus training --resume --overwrite --config "${vars.config}" ${vars.settings}'

  - name: evaluate
    help: "Score the model on the test split's words and on its text, and write a report"
    script:
      - "python -m spacy_stackprop.cli.project evaluate training/model-best corpus/test.conllu -o training/scores.json"
      - "python -m spacy_stackprop.cli.project evaluate training/model-best corpus/test.conllu --raw --report training/report.html"

  - name: package
    help: "Build the wheel in packages/"
    script:
      - "python -m spacy_stackprop.cli.project package training/model-best packages --scores training/scores.json --overwrite"

  - name: english-text
    help: "Gather the bundled model's raw text and lexicon, in a checkout"
    script:
      - 'python scripts/english_text.py "${vars.nltk_data}" english/text.txt'
      - 'python scripts/english_lexicon.py "${vars.nltk_data}" english/lexicon.tsv'

  - name: english-teacher
    help: "Train its teacher"
    script:
      - 'python -m spacy_stackprop.cli.project train "${vars.ewt}" english/teacher --resume --config transformer+english'

  - name: english-student
    help: "Distil it"
    script:
      - >-
        python -m spacy_stackprop.cli.project distill english/teacher english/text.txt "${vars.ewt}" english/student
        --resume --input-format lines --max-words 3000000 --passes 7 --exclude "${vars.pud}"
        --credits spacy_stackprop/models/en/CREDITS.md

  - name: english-refit
    help: "Teach it the prose and the lexicon"
    script:
      - >-
        python -m spacy_stackprop.cli.project refit english/student "${vars.ewt}" english/refitted
        --paths.text "${vars.prose}" --paths.lexicon english/lexicon.tsv

  - name: english-bundle
    help: "Shrink it into english/en, to be copied over spacy_stackprop/models/en"
    script:
      - "python -m spacy_stackprop.cli.project shrink english/refitted english/en"

  - name: grid
    help: "Train the papers' systems, going on from where they stopped, and print the table"
    script:
      - "python -m spacy_stackprop.cli.project reproduce reproduction ${vars.grid} ${vars.settings}"
