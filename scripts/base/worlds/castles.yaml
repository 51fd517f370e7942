types:
  castle: {names: [Ravenhold, Castle Dunmar, Eagle Rock, Fort 9, black keep, Montclair, Stonegate, Arden], unnamed: 16, also: [fortress, stronghold]}
  ruin: {of: castle, also: [is ruined, ruined castle]}
  has a moat: {of: castle, also: [moated castle, moated]}
  noble: {names: [Hugh the Bold, Lady Isolde, Otto III, Duke Renard, Maud of Kent, Sir Aldous], unnamed: 8, also: [aristocrat, lord]}
  region: {names: [Westmark, High Fells, Lowmoor, Saltcoast, Arden], also: [province, county]}
  river: {names: [Wend, Silver River, Orle, Tamm], also: [waterway, stream]}
  siege: {unnamed: 45, also: [assault, attack]}
relations:
  in: {from: [castle, river], to: region, also: [situated in, lies in]}
  overlooks: {from: castle, to: river, optional: yes, also: [stands above, on the banks of]}
  founded by: {from: castle, to: noble, also: [founder, raised by]}
  vassal of: {from: noble, to: noble, most: 2, also: [swore fealty to, liege]}
  built of: {from: castle, text: [granite, sandstone, brick, timber], most: 2, also: [material, made from]}
  completed: {from: castle, year: [1050, 1550], also: [year built, finished in]}
  number of towers: {from: castle, number: [1, 24], also: [tower count, towers]}
  wall height: {from: castle, number: [4, 35], also: [height of walls, rampart height]}
  area: {from: castle, number: [300, 60000], also: [size, square metres]}
  born: {from: noble, year: [1020, 1500], also: [birth year, year of birth]}
  target: {from: siege, to: castle, also: [laid to, against]}
  led by: {from: siege, to: noble, also: [attacker, commander]}
  began: {from: siege, year: [1100, 1650], also: [year, started in]}
  duration: {from: siege, number: [2, 400], also: [days lasted, length in days]}
