types:
  musician: {names: [Ilse Brandt, Marco Tell, Nadia Orlov, Ben Achebe, Sun-hee Park, Colm Reilly, Vera Lind, Aurelia], unnamed: 12, also: [player, instrumentalist]}
  principal player: {of: musician, also: [section leader, is a principal]}
  freelance: {of: musician, also: [freelancer, is self-employed]}
  instrument: {names: [violin, cello, oboe, horn, flute, harp, timpani], also: [musical instrument]}
  piece: {names: [Winter Overture, Symphony No 4, Aurelia, little night piece, Tidal Dances, Elegy for Strings, The Iron Bridge], unnamed: 7, also: [work, composition]}
  choral work: {of: piece, also: [needs a choir, piece with chorus]}
  composer: {names: [Anton Weiss, Clara Dufort, Jan Mirov, Edith Crane, Luis Prado], also: [writer of music]}
  country: {names: [Austria, France, Poland, Ireland, Korea], also: [nation]}
relations:
  plays: {from: musician, to: instrument, most: 2, also: [performs on, instrument played]}
  taught by: {from: musician, to: musician, most: 2, also: [studied under, teacher]}
  comes from: {from: [musician, composer], to: country, also: [nationality, native of]}
  composed by: {from: piece, to: composer, also: [written by, author]}
  scored for: {from: piece, to: instrument, most: 4, also: [calls for, instrumentation]}
  soloist: {from: piece, to: musician, most: 2, also: [solo played by, featured player]}
  duration: {from: piece, number: [4, 85], also: [length, minutes]}
  number of movements: {from: piece, number: [1, 7], also: [movements, movement count]}
  premiered: {from: piece, year: [1820, 2020], also: [first performed, premiere year]}
  born: {from: [musician, composer], year: [1930, 2001], also: [year of birth, birth year]}
  joined: {from: musician, year: [1985, 2015], also: [member since, start year]}
  contract ends: {from: musician, year: [2024, 2034], also: [engaged until, end year]}
  salary: {from: musician, number: [24000, 95000], also: [annual pay, earnings]}
  mode: {from: piece, text: [major, minor], also: [tonality]}
