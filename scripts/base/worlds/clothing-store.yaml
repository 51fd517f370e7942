types:
  garment: {names: [Harbour Parka, Slim 501, Willow dress, cloud tee, Oxford Shirt, Alpine Fleece, Juno, Metro Chinos, Luna skirt], unnamed: 22, also: [clothing item, article]}
  waterproof: {of: garment, also: [is waterproof, rainproof garment]}
  discounted: {of: garment, also: [is on sale, reduced item]}
  brand: {names: [Norde, Juno, Fable & Co, Studio 12, Kite], also: [label, fashion house]}
  fabric: {names: [cotton, wool, linen, silk, polyester, denim], also: [material, textile]}
  country: {names: [Portugal, Vietnam, Italy, India, Turkey], also: [nation, land]}
  customer: {names: [Amy Locke, Bruno Sala, Zoe Hart, Imran Butt, Kate Dunn, Theo Marx], unnamed: 7, also: [shopper, client]}
  loyalty member: {of: customer, also: [has a loyalty card, club member]}
relations:
  sold under: {from: garment, to: brand, also: [brand name, designed by]}
  made of: {from: garment, to: fabric, most: 3, also: [composition, contains fibre]}
  origin: {from: [garment, brand, customer], to: country, also: [comes from, from]}
  bought: {from: customer, to: garment, most: 5, also: [purchased, has ordered]}
  replaces: {from: garment, to: garment, optional: yes, also: [successor of, supersedes]}
  referred: {from: customer, to: customer, most: 3, also: [brought in, introduced]}
  colour: {from: garment, text: [black, navy, red, olive, white], most: 2, also: [shade, available in]}
  price: {from: garment, number: [8, 400], also: [retail price, euros]}
  length: {from: garment, number: [35, 150], also: [centimetres long, length in cm]}
  weight: {from: garment, number: [80, 1900], also: [grams, mass]}
  number in stock: {from: garment, number: [0, 250], also: [units on hand, stock level]}
  listed from: {from: garment, date: [2021-01-01, 2024-06-30], also: [release date, available from]}
  listed until: {from: garment, date: [2024-07-01, 2027-12-31], also: [withdrawal date, available until]}
  age: {from: customer, number: [16, 80], also: [years old, age in years]}
