types:
  stand: {names: [Crow Wood, Compartment 7, High Larches, Foxhollow, north stand, Block 31, Mossgill, Long Shaw], unnamed: 12, also: [woodland plot, forest stand]}
  protected stand: {of: stand, also: [is protected, conservation stand]}
  species: {names: [oak, spruce, birch, larch, Scots pine, beech, Douglas fir], also: [tree species, kind of tree]}
  evergreen: {of: species, also: [is evergreen, evergreen species]}
  forester: {names: [Ingrid Dahl, Callum Reid, Marta Silva, Ben Okafor, Aino Laine], unnamed: 3, also: [ranger, woodsman]}
  sawmill: {names: [Mossgill, Tay Timber, Mill 4, Redfern Sawmill], unnamed: 2, also: [mill, timber mill]}
  district: {names: [Glenmore, Eskdale, West Fell, Kielder], also: [region, forest district]}
  harvest: {unnamed: 48, also: [felling, logging record]}
relations:
  grows in: {from: species, to: stand, most: 6, also: [found in, planted in]}
  manages: {from: forester, to: stand, most: 4, also: [looks after, responsible for]}
  within: {from: [stand, sawmill, forester], to: district, also: [in district, situated in]}
  shelters: {from: stand, to: stand, most: 2, also: [windbreak for, shields]}
  area: {from: stand, number: [2, 400], also: [hectares, size]}
  elevation: {from: stand, number: [20, 900], also: [altitude, metres above sea level]}
  number of trees: {from: stand, number: [500, 90000], also: [tree count, stems]}
  established: {from: stand, year: [1900, 2015], also: [planting year, year planted]}
  mature height: {from: species, number: [15, 70], also: [grows to, full height]}
  cut from: {from: harvest, to: stand, also: [source stand, felled in]}
  timber: {from: harvest, to: species, also: [wood cut, species felled]}
  buyer: {from: harvest, to: sawmill, also: [sold to, delivered to]}
  volume: {from: harvest, number: [20, 3000], also: [cubic metres, yield]}
  season: {from: harvest, year: [2015, 2024], also: [year of felling, harvest year]}
