types:
  animal: {names: [Kibo, Luna, Big Ed, Pippin, Zara, Mango, Otto, snowflake, Raja, Juniper], unnamed: 22, also: [creature, zoo animal]}
  species: {names: [lion, giraffe, penguin, red panda, gorilla, otter, zebra, python], also: [kind of animal, animal species]}
  endangered: {of: species, also: [endangered species, is endangered]}
  enclosure: {names: [Savannah, Ice Bay, Jungle House, Pen 12, Riverbank, The Rocks], also: [exhibit, pen]}
  indoor enclosure: {of: enclosure, also: [is indoors, indoor exhibit]}
  keeper: {names: [Sam Whitlock, Priya Nair, Joao Costa, Hannah Berg, Otto, Wei Zhang], unnamed: 2, also: [zookeeper, carer]}
  food: {names: [hay, fish, bamboo, beef, fruit, insects], also: [feed, foodstuff]}
relations:
  is a: {from: animal, to: species, also: [species, belongs to species]}
  lives in: {from: animal, to: enclosure, also: [housed in, home]}
  cared for by: {from: [animal, enclosure], to: keeper, most: 2, also: [looked after by, responsible keeper]}
  eats: {from: animal, to: food, most: 3, also: [diet, is fed]}
  mother: {from: animal, to: animal, optional: yes, also: [born to, has mother]}
  next to: {from: enclosure, to: enclosure, most: 2, symmetric: yes, also: [adjoins, neighbour]}
  weight: {from: animal, number: [1, 1200], also: [body mass, kilograms]}
  height: {from: animal, number: [0.2, 5.5], also: [height in metres, stature]}
  date of birth: {from: animal, date: [2005-01-01, 2023-12-31], also: [born on, birthday]}
  feeding time: {from: enclosure, number: [0, 23], also: [fed at, feeding hour]}
  area: {from: enclosure, number: [40, 9000], also: [size, square metres]}
  lifespan: {from: species, number: [6, 60], also: [life expectancy, years of life]}
  hired: {from: keeper, year: [1995, 2023], also: [year joined, employed since]}
  sex: {from: animal, text: [male, female], also: [gender]}
