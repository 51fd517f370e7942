types:
  comic: {names: [Night Harbor, Zero Hour 9, The Tin Fox, moonmilk, Red Vesper, Atlas Comic, Gutter Kings, Sky Pirates 2], unnamed: 16, also: [comic series, title]}
  black-and-white: {of: comic, also: [monochrome comic, is monochrome]}
  character: {names: [Captain Ember, Red Vesper, Doctor Null, Moth, Unit 88, Lady Quartz, the Drifter, Jinx], unnamed: 10, also: [figure, fictional character]}
  villain: {of: character, also: [is evil, evil character]}
  masked: {of: character, also: [wears a mask, masked character]}
  creator: {names: [Hal Brody, Noor Aziz, Keiko Mori, Stan Petrov, Bea Lyons, Emil Roth], unnamed: 5, also: [comics professional, maker]}
  publisher: {names: [Inkwell, Bolt Press, Panel 5, Blue Yak], also: [publishing house, imprint]}
relations:
  written by: {from: comic, to: creator, most: 2, also: [writer, script by]}
  artist: {from: comic, to: creator, most: 2, also: [drawn by, illustrator]}
  owned by: {from: [comic, character], to: publisher, also: [rights holder, property of]}
  appears in: {from: character, to: comic, most: 4, also: [features in, seen in]}
  defeated: {from: character, to: character, most: 3, also: [has beaten, won against]}
  spin-off of: {from: comic, to: comic, optional: yes, also: [derived from, parent series]}
  power: {from: character, text: [flight, telepathy, invisibility, super strength, healing], most: 2, also: [ability, superpower]}
  genre: {from: comic, text: [horror, western, noir, romance, fantasy], also: [category, style]}
  number of issues: {from: comic, number: [1, 600], also: [issue count, instalments]}
  cover price: {from: comic, number: [1.0, 12.0], also: [price, dollars per copy]}
  first published: {from: comic, year: [1950, 2005], also: [debut year, ran from]}
  last published: {from: comic, year: [2006, 2025], optional: yes, also: [final year, ran until]}
  height: {from: character, number: [90, 300], also: [centimetres, stature]}
  born: {from: creator, year: [1925, 1985], also: [birth year, year of birth]}
