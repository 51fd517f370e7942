types:
  plant: {names: [lavender, foxglove, tomato, rosemary, sunflower, mint, hosta, Iris, runner bean, dahlia, yarrow, Rambler 66], unnamed: 18, also: [species, garden plant]}
  perennial: {of: plant, also: [perennial plant, is perennial]}
  poisonous plant: {of: plant, also: [toxic, is poisonous]}
  bed: {names: [Long Border, bed 7, Kitchen Patch, Rockery, Pond Edge, north plot], unnamed: 4, also: [plot, flower bed]}
  gardener: {names: [Iris, Tobias Fenn, Maud Okafor, Ravi Shah, Lene Bruun], unnamed: 3, also: [grower, groundskeeper]}
  insect: {names: [bumblebee, aphid, hoverfly, ladybird, vine weevil, hawk moth], also: [bug]}
  region: {names: [Mexico, Japan, Italy, Peru, China, Turkey], also: [country, land]}
relations:
  grows in: {from: plant, to: bed, most: 3, also: [planted in, found in]}
  tends: {from: gardener, to: bed, most: 3, also: [looks after, responsible for]}
  attracts: {from: plant, to: insect, most: 3, also: [visited by, draws]}
  native to: {from: plant, to: region, also: [origin, comes from]}
  shades: {from: plant, to: plant, most: 2, also: [casts shade on, overshadows]}
  height: {from: plant, number: [10, 300], also: [mature height, height in cm]}
  spread: {from: plant, number: [10, 200], also: [width, breadth]}
  flower colour: {from: plant, text: [purple, yellow, white, pink, orange], also: [bloom colour, petal colour]}
  sown on: {from: plant, date: [2022-01-01, 2022-12-31], also: [sowing date, date seeded]}
  area: {from: bed, number: [2.0, 80.0], also: [size, square metres]}
  soil: {from: bed, text: [clay, sand, loam, chalk], also: [soil type, ground]}
  watering hour: {from: bed, number: [5, 21], also: [watered at, sprinkler time]}
  joined: {from: gardener, year: [1990, 2022], also: [start year, year hired]}
