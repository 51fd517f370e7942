types:
  novel: {names: [The Salt Road, Winter Orchard, Nine Lanterns, Marguerite, Room 404, a quiet tide, Ash and Ivy, The Last Cartographer, Dust], unnamed: 35, also: [book, work of fiction]}
  banned novel: {of: novel, also: [is banned, censored book]}
  author: {names: [Nora Quill, Emeka Obi, Hana Sorel, Victor Lam, J K Brandt, Ines Duarte], unnamed: 12, also: [writer, novelist]}
  character: {names: [Marguerite, Captain Rook, Inspector Vale, Tilly, Old Ezra], unnamed: 25, also: [fictional person, protagonist]}
  genre: {names: [mystery, romance, fantasy, horror, satire], also: [category, kind of fiction]}
  prize: {names: [Alder Prize, Golden Nib, Meridian Award], also: [award, literary honour]}
  place: {names: [Paris, Cairo, Lisbon, Kyoto, Chicago], also: [city, location]}
relations:
  wrote: {from: author, to: novel, most: 5, also: [author of, has written]}
  appears in: {from: character, to: novel, most: 3, also: [features in, present in]}
  classed as: {from: novel, to: genre, most: 2, also: [has genre, literary genre]}
  received: {from: [novel, author], to: prize, most: 2, also: [won, awarded]}
  set in: {from: novel, to: place, optional: yes, also: [setting, takes place in]}
  born in: {from: author, to: place, also: [birthplace, native of]}
  sequel to: {from: novel, to: novel, optional: yes, also: [follows, continues]}
  influenced: {from: author, to: author, most: 3, also: [inspired, was an influence on]}
  number of pages: {from: novel, number: [90, 1100], also: [page count, length]}
  published: {from: novel, year: [1900, 2024], also: [publication year, first printed]}
  copies sold: {from: novel, number: [500, 5000000], also: [sales, units sold]}
  language: {from: novel, text: [English, French, Spanish, Japanese], also: [written in, original language]}
  birth date: {from: author, date: [1880-01-01, 1995-12-31], also: [born on, date of birth]}
