# Changes to the shipped configs, which combine: --config zhang_weiss+pipeline+joint
# A key that starts with "model." is under components.stackprop_parser.

transformer:
  english:
    model.tok2vec.name: FacebookAI/roberta-base

zhang_weiss:
  # The same network with no tags at all.
  window:
    model.tagger: null
    training.batcher.pretrain_epochs: 0
    training.batcher.tagger_epochs: 0
  # P_tag: the parser reads a separate tagger's distribution, and word embeddings.
  pipeline:
    model.tok2vec:
      "@architectures": stackprop.WordEncoder.v1
      width: 64
      pretrained_width: 0
    model.tagger:
      "@architectures": stackprop.SeparateTagger.v1
      folds: 5
      tok2vec:
        "@architectures": stackprop.WindowEncoder.v1
        width: 128
        pretrained_width: 0
      tagger: &softmax
        "@architectures": stackprop.Tagger.v1
        hidden_width: null
        pos_weight: 1.0
        tag_weight: 0.0
        morph_weight: 0.0
    model.parser.pipeline: true
    training.batcher.pretrain_epochs: 6
    training.batcher.tagger_epochs: 0
    # The parser's score cannot rise while only the taggers train.
    training.patience: 0
  # SHIFT predicts the tag.
  joint:
    model.parser.joint: true
  swap:
    model.parser.swap: true
  # All the TAGGER updates come first.
  pretrain:
    training.batcher.pretrain_epochs: 6
    training.batcher.tagger_epochs: 0
    training.patience: 0
  # XPOS in place of UPOS. A key with "*" changes every setting that it matches.
  fine:
    "*.pos_weight": 0.0
    "*.tag_weight": 1.0
    model.parser.column: tag

yang:
  # The parser reads a separate tagger's best tags.
  pipeline:
    model.tagger:
      "@architectures": stackprop.SeparateTagger.v1
      folds: 5
      tok2vec:
        "@architectures": stackprop.CharacterEncoder.v1
        width: 128
        depth: 1
        word_width: 150
        character_width: 50
        pretrained_width: 0
      tagger: *softmax
    model.parser.pipeline: true
    training.max_epochs: 1
    training.batcher:
      "@batchers": stackprop.alternating.v1
      size: 400
      pretrain_epochs: 4
      tagger_epochs: 0
      parser_epochs: 12
  # The parser reads the Docs' own tags. Score it with `evaluate --gold-tags`.
  gold_tags:
    model.parser.pipeline: true
    corpora.train.gold_tags: true
    corpora.dev.gold_tags: true
  # Table 5: equations 10 and 11, and equation 12.
  no_tag_to_parse:
    model.parser.tag_to_parse: false
  no_parse_to_tag:
    model.parser.parse_to_tag: false
  # Footnote 3.
  hidden_as_tag:
    model.parser.hidden_as_tag: true
  # Footnote 1.
  combined:
    model.parser.combined: true
  fine:
    "*.pos_weight": 0.0
    "*.tag_weight": 1.0
    model.parser.column: tag
