types:
  dinosaur: {names: [Allosaurus, Triceratops, Diplodocus, Velociraptor, Stegosaurus, Iguanodon, Spinosaurus, Troodon, t rex], unnamed: 18, also: [dinosaur species, dino]}
  feathered dinosaur: {of: dinosaur, also: [has feathers, feathered]}
  bipedal: {of: dinosaur, also: [walks on two legs, bipedal dinosaur]}
  period: {names: [Triassic, Jurassic, Cretaceous], also: [geological period, era]}
  dig site: {names: [Hell Creek, Quarry 13, Flaming Cliffs, Dinosaur Cove, Tendaguru], unnamed: 5, also: [excavation, fossil bed]}
  palaeontologist: {names: [Edith Marsh, Bo Lindgren, Carlos Ruiz, Amina Diallo, Jun Xu], unnamed: 5, also: [scientist, fossil researcher]}
  country: {names: [Mongolia, Argentina, Canada, Tanzania, China], also: [nation]}
relations:
  preyed on: {from: dinosaur, to: dinosaur, most: 3, also: [hunted, predator of]}
  lived during: {from: dinosaur, to: period, also: [time range, dates from]}
  found at: {from: dinosaur, to: dig site, most: 3, also: [unearthed at, fossil locality]}
  named by: {from: dinosaur, to: palaeontologist, also: [described by, naming author]}
  in: {from: [dig site, palaeontologist], to: country, also: [based in, located in]}
  length: {from: dinosaur, number: [0.5, 35.0], also: [body length, metres long]}
  height: {from: dinosaur, number: [0.3, 14.0], also: [standing height, metres tall]}
  mass: {from: dinosaur, number: [2, 60000], also: [weight, kilograms]}
  top speed: {from: dinosaur, number: [5, 70], also: [running speed, maximum pace]}
  number of teeth: {from: dinosaur, number: [0, 900], also: [tooth count]}
  diet: {from: dinosaur, text: [herbivore, carnivore, omnivore], also: [feeding type]}
  dug from: {from: dig site, year: [1870, 1970], also: [digging began, first season]}
  dug until: {from: dig site, year: [1971, 2023], also: [digging ended, last season]}
  age: {from: palaeontologist, number: [26, 88], also: [years old]}
