types:
  piece: {names: [Moon Drop, Eternity 18, Star of Lima, little wren, Ivy Cuff, Centre Piece, Aurora, Tide Chain], unnamed: 22, also: [jewel, item of jewellery]}
  antique: {of: piece, also: [antique piece, is antique]}
  engraved piece: {of: piece, also: [has an inscription, is engraved]}
  gemstone: {names: [ruby, sapphire, opal, emerald, pearl, diamond, garnet], also: [stone, gem]}
  metal: {names: [gold, silver, platinum, titanium], also: [precious metal, material]}
  designer: {names: [Elsa Varga, Noor Haddad, Paul Mercier, Kit Yamada, Ines Duarte], unnamed: 5, also: [jeweller, maker]}
  collection: {names: [Nightfall, Bridal 22, Wild Garden, Aurora], unnamed: 2, also: [range, product line]}
  country: {names: [Italy, Colombia, Australia, France, Sri Lanka], also: [nation]}
relations:
  set with: {from: piece, to: gemstone, most: 3, also: [features stone, adorned with]}
  made of: {from: piece, to: metal, also: [crafted in, base material]}
  designed by: {from: [piece, collection], to: designer, also: [creator, created by]}
  part of: {from: piece, to: collection, optional: yes, also: [in range, belongs to]}
  origin: {from: [gemstone, designer], to: country, also: [comes from, from]}
  apprenticed to: {from: designer, to: designer, most: 2, also: [trained under, pupil of]}
  kind: {from: piece, text: [ring, necklace, bracelet, brooch], also: [category, sort]}
  price: {from: piece, number: [40, 50000], also: [cost, asking price]}
  weight: {from: piece, number: [1.0, 150.0], also: [grams, mass]}
  length: {from: piece, number: [10, 600], also: [millimetres long, length in mm]}
  number in stock: {from: piece, number: [0, 30], also: [units available, quantity]}
  hardness: {from: gemstone, number: [2.5, 10.0], also: [Mohs value, scratch resistance]}
  launched: {from: collection, date: [2010-01-01, 2019-12-31], also: [on sale from, release date]}
  discontinued: {from: collection, date: [2020-01-01, 2025-12-31], optional: yes, also: [on sale until, withdrawn on]}
