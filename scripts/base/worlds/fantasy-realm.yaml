types:
  kingdom: {names: [Valdoria, Ethmar, Korrath, Sunreach, Isenmark, Drael, Low Marches], also: [realm, country]}
  town: {names: [Briarwick, Stonehollow, Mirefield, Drael, Gullhaven, Oakrest, Emberfall, Three Wells, Ashgate], unnamed: 16, also: [settlement, city]}
  walled town: {of: town, also: [fortified town, is walled]}
  road: {names: [Kings Way, Salt Road, Pilgrim Path, old north road, Route 9, Amber Trail], unnamed: 5, also: [highway, route]}
  forest: {names: [Whisperwood, Greymantle, Thornweald, Elderholt, Duskwood], unnamed: 4, also: [wood, woodland]}
  enchanted forest: {of: forest, also: [magic forest, enchanted]}
  ruler: {names: [Queen Maelis, Aldric IV, Torvin the Bold, Ysolde, King Bram, Orsa], unnamed: 3, also: [monarch, sovereign]}
  creature: {names: [dragon, troll, griffin, wolf, unicorn, goblin], also: [beast, monster]}
relations:
  in: {from: [town, forest], to: kingdom, also: [located in, lies within]}
  capital: {from: kingdom, to: town, also: [seat of government, has capital]}
  borders: {from: kingdom, to: kingdom, most: 2, symmetric: yes, also: [adjacent to, neighbour]}
  pays tribute to: {from: kingdom, to: kingdom, optional: yes, also: [vassal of, overlord]}
  rules: {from: ruler, to: kingdom, optional: yes, also: [reigns over, governs]}
  passes through: {from: road, to: [town, forest], most: 5, also: [runs through, traverses]}
  inhabited by: {from: forest, to: creature, most: 3, also: [home to, wildlife]}
  population: {from: [town, kingdom], number: [200, 400000], also: [number of inhabitants, residents]}
  area: {from: [kingdom, forest], number: [20, 9000], also: [size, square miles]}
  length: {from: road, number: [5, 700], also: [length in leagues, distance covered]}
  toll: {from: road, number: [0, 25], also: [fee in gold, toll charge]}
  elevation: {from: town, number: [0, 3000], also: [altitude, height above the sea]}
  crowned: {from: ruler, year: [1180, 1260], also: [coronation year, reigning since]}
  known for: {from: town, text: [wool, silver, cheese, pottery, horses], also: [main trade, famous product]}
