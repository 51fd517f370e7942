types:
  language: {names: [Basque, Swahili, Tamil, Welsh, Quechua, Latin, Hungarian, Thai, Yoruba, Greek, toki pona], unnamed: 14, also: [tongue, natural language]}
  tonal language: {of: language, also: [has tones, tonal]}
  extinct: {of: language, also: [dead language, is extinct]}
  family: {names: [Uralic, Bantu, Dravidian, Celtic, Romance], also: [language family, language group]}
  script: {names: [Latin, Cyrillic, Devanagari, Hangul, Linear B], also: [writing system, alphabet]}
  country: {names: [Peru, Kenya, India, Spain, Nigeria, Finland], unnamed: 4, also: [nation, state]}
  linguist: {names: [Mara Ellis, Kofi Mensah, Ilse Brandt, Arun Pillai], unnamed: 6, also: [scholar, language researcher]}
relations:
  belongs to: {from: language, to: family, also: [classified as, member of]}
  written in: {from: language, to: script, most: 2, also: [uses script, orthography]}
  spoken in: {from: language, to: country, most: 3, also: [used in, heard in]}
  official language: {from: country, to: language, most: 2, also: [has official language, state language]}
  borrowed from: {from: language, to: language, most: 3, also: [has loanwords from, took words from]}
  studies: {from: linguist, to: [language, script], most: 3, also: [specialist in, researches]}
  number of speakers: {from: language, number: [0, 90000000], also: [speakers, speaker count]}
  number of vowels: {from: language, number: [3, 24], also: [vowel count, vowels]}
  number of cases: {from: language, number: [0, 18], also: [grammatical cases, case count]}
  word order: {from: language, text: [SOV, SVO, VSO], also: [sentence order, basic order]}
  first attested: {from: [language, script], year: [1000, 1950], also: [earliest record, documented since]}
  population: {from: country, number: [1000000, 200000000], also: [inhabitants, number of residents]}
  active from: {from: linguist, year: [1950, 1989], also: [career start, began work]}
  active until: {from: linguist, year: [1990, 2024], also: [retired in, career end]}
