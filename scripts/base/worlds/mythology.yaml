types:
  deity: {names: [Zeus, Athena, Odin, Thor, Freya, Ra, Isis, Apollo, Hades, Loki, Europa], unnamed: 10, also: [god, divinity]}
  shapeshifter: {of: deity, also: [can change shape, shapeshifting god]}
  hero: {names: [Perseus, Heracles, Sigurd, Atalanta, Jason, Theseus], unnamed: 7, also: [champion, legendary hero]}
  monster: {names: [Medusa, Hydra, Fafnir, Minotaur, Apep, Cerberus, sea monster of Troy], unnamed: 7, also: [beast, creature]}
  winged monster: {of: monster, also: [has wings, winged]}
  tradition: {names: [Greek, Norse, Egyptian, Celtic], also: [mythology, culture]}
  temple: {names: [Parthenon, Karnak, Uppsala Hall, Temple of Dawn, Shrine 9, Europa], unnamed: 5, also: [sanctuary, place of worship]}
  ruined temple: {of: temple, also: [in ruins, is ruined]}
relations:
  parent of: {from: deity, to: deity, most: 3, also: [has child, begot]}
  slew: {from: hero, to: monster, most: 3, also: [killed, slayer of]}
  protected by: {from: hero, to: deity, most: 2, also: [patron, favoured by]}
  belongs to: {from: [deity, hero, monster], to: tradition, also: [appears in, told of in]}
  dedicated to: {from: temple, to: deity, most: 2, also: [honours, sacred to]}
  married to: {from: deity, to: deity, optional: yes, symmetric: yes, also: [spouse, consort]}
  domain: {from: deity, most: 2, text: [war, wisdom, sun, death, love, thunder], also: [rules over, sphere]}
  number of heads: {from: monster, number: [1, 9], also: [heads, head count]}
  length: {from: [monster, temple], number: [2, 150], also: [metres long, length in metres]}
  height: {from: [monster, temple], number: [2, 50], also: [metres tall, height in metres]}
  number of columns: {from: temple, number: [4, 134], also: [pillars, column count]}
  age at death: {from: hero, number: [18, 90], also: [lived to, died aged]}
  excavated: {from: temple, year: [1800, 1960], also: [year unearthed, dug up in]}
