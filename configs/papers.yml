# The grid of `stackprop reproduce`, and the test LAS that the papers print.

release: r1.2

treebanks:
  ar: UD_Arabic-PADT
  bg: UD_Bulgarian-BTB
  da: UD_Danish-DDT
  de: UD_German-GSD
  en: UD_English-EWT
  es: UD_Spanish-GSD
  eu: UD_Basque-BDT
  fa: UD_Persian-Seraji
  fi: UD_Finnish-TDT
  fr: UD_French-GSD
  he: UD_Hebrew-HTB
  hi: UD_Hindi-HDTB
  id: UD_Indonesian-GSD
  it: UD_Italian-ISDT
  nl: UD_Dutch-Alpino
  "no": UD_Norwegian-Bokmaal
  pl: UD_Polish-PDB
  pt: UD_Portuguese-Bosque
  sl: UD_Slovenian-SSJ
  sv: UD_Swedish-Talbanken

# Each system's figures are in the order of the paper's `treebanks`. Those under
# `licensed` are for a folder of that name, and are scored without punctuation.
papers:
  zhang_weiss:
    treebanks: [ar, bg, da, de, en, es, eu, fa, fi, fr, hi, id, it, he, nl, "no", pl, pt, sl]
    always: {nl: swap}
    systems:
      zhang_weiss: [77.0, 84.3, 73.8, 74.2, 80.7, 80.7, 70.1, 78.5, 74.5, 80.0, 88.9, 74.1, 85.8, 77.5, 73.6, 84.7, 79.2, 80.4, 81.8]
      zhang_weiss+window: [76.1, 82.9, 70.9, 71.7, 79.2, 79.3, 69.1, 77.5, 72.5, 78.2, 87.1, 71.8, 83.6, 76.2, 72.3, 83.2, 77.8, 79.0, 79.8]
      zhang_weiss+pipeline: [73.7, 83.6, 72.0, 73.0, 79.3, 79.5, 63.0, 78.0, 66.9, 78.5, 87.8, 73.5, 84.2, 75.4, 70.3, 83.6, 73.4, 79.5, 79.4]
      zhang_weiss+joint: []
      zhang_weiss+window+joint: []
      zhang_weiss+pipeline+joint: []
      zhang_weiss+swap: []
      zhang_weiss+pretrain: []
      zhang_weiss+fine: []
      zhang_weiss+pipeline+fine: []
    licensed:
      wsj:
        zhang_weiss: 91.30
        zhang_weiss+window: 90.77
        zhang_weiss+pipeline: 90.50
        zhang_weiss+fine: 91.41
        zhang_weiss+pipeline+fine: 91.16

  yang:
    treebanks: [de, en, es, fr, it, pt, sv]
    always: {wsj: fine, ctb: fine}
    systems:
      yang: [77.1, 82.5, 82.5, 81.2, 87.0, 83.1, 80.4]
      yang+pipeline: [74.6, 80.6, 80.6, 78.9, 84.9, 81.6, 77.6]
      yang+gold_tags: []
      yang+no_tag_to_parse: []
      yang+no_parse_to_tag: []
      yang+no_tag_to_parse+no_parse_to_tag: []
      yang+hidden_as_tag: []
      yang+combined: []
    licensed:
      wsj: {yang: 92.26, yang+pipeline: 91.32, yang+gold_tags: 93.53}
      ctb: {yang: 81.39, yang+pipeline: 79.93, yang+gold_tags: 87.53}
