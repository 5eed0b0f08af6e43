# Membership is as published, and was checked against Concepticon (CC BY 4.0).
# The accepted glosses are this project's own, and model-labelled.
lists:
  swadesh100:
    title: Swadesh 100
    citation: Swadesh (1971), The Origin and Diversification of Language
    concepts: [
      I, you, we, this, that, who, what, not, all, many, one, two, big, long, small, woman, man,
      person, fish, bird, dog, louse, tree, seed, leaf, root, bark (of a tree), skin, flesh, blood,
      bone, grease, egg, horn, tail, feather, hair, head, ear, eye, nose, mouth, tooth, tongue,
      claw, foot, knee, hand, belly, neck, breast, heart, liver, drink, eat, bite, see, hear, know,
      sleep, die, kill, swim, fly (verb), walk, come, lie (recline), sit, stand, give, say, sun,
      moon, star, water, rain, stone, sand, earth (soil), cloud, smoke, fire, ash, burn, path,
      mountain, red, green, yellow, white, black, night, hot, cold, full, new, good, round, dry,
      name
    ]
  leipzig_jakarta100:
    title: Leipzig-Jakarta 100
    citation: Tadmor (2009), in Loanwords in the World's Languages
    concepts: [
      fire, nose, go, water, mouth, tongue, blood, bone, you, root, come, breast, rain, I, name,
      louse, wing, flesh, arm/hand, fly (insect), night, ear, neck, far, do/make, house, stone,
      bitter, say, tooth, hair, big, one, who, he/she/it, hit, leg/foot, horn, this, fish,
      yesterday, drink, black, navel, stand, bite, back (of the body), wind, smoke, what, child,
      egg, give, new, burn, not, good, know, knee, sand, laugh, hear, soil, leaf, red, liver, hide,
      skin, suck, carry, ant, heavy, take, old, eat, thigh, thick, long, blow, wood, run, fall, eye,
      ash, tail, dog, cry, tie, see, sweet, rope, shade, bird, salt, small, wide, star, in, hard,
      crush
    ]
  asjp40:
    title: ASJP 40
    citation: Holman et al. (2008), Explorations in automated language classification
    concepts: [
      I, you, we, one, two, person, fish, dog, louse, tree, leaf, skin, blood, bone, horn, ear, eye,
      nose, tooth, tongue, knee, hand, breast, liver, drink, see, hear, die, come, sun, star, water,
      stone, fire, path, mountain, night, full, new, name
    ]
  dolgopolsky15:
    title: Dolgopolsky 15
    citation: Dolgopolsky (1964), Voprosy Jazykoznanija 2
    concepts: [
      I, two, you, who/what, tongue, name, eye, heart, tooth, not, nail, louse, tear (noun), water,
      dead
    ]
  nsm65:
    title: NSM 65
    citation: Goddard and Wierzbicka's semantic primes
    concepts: [
      I, you, someone, something, people, body, kind, part, this, the same, other, one, two, some,
      all, much/many, little/few, good, bad, big, small, think, know, want, don't want, feel, see,
      hear, say, words, "true", do, happen, move, be (somewhere), there is, be (someone/something),
      mine, live, die, when/time, now, before, after, a long time, a short time, for some time,
      moment, where/place, here, above, below, far, near, side, inside, touch, not, maybe, can,
      because, if, very, more, like/as/way
    ]

# A concept that is not listed here accepts its own name alone.
glosses:
  a long time: [long time]
  a short time: [short time]
  above: [above, over]
  all: [all, every]
  arm/hand: [arm, hand]
  ash: [ash, ashes]
  back (of the body): [back]
  bark (of a tree): [bark]
  be (someone/something): [be, copula]
  be (somewhere): [be somewhere, be at, be located, at]
  belly: [belly, stomach]
  below: [below, under]
  big: [big, large]
  breast: [breast, breasts]
  can: [can, able, be able]
  child: [child, offspring]
  claw: [claw, fingernail]
  crush: [crush, grind]
  cry: [cry, weep]
  do/make: [do, make]
  don't want: [don't want, do not want, not want]
  earth (soil): [earth, soil, ground]
  flesh: [flesh, meat]
  fly (insect): [fly, housefly]
  fly (verb): [fly]
  for some time: [for some time, for a while]
  grease: [grease, fat]
  he/she/it: [he, she, it]
  hide: [hide, conceal]
  hit: [hit, beat, strike]
  hot: [hot, warm]
  house: [house, home]
  I: [I, me]
  in: [in, inside]
  inside: [inside, within]
  kind: [kind, sort, type]
  leg/foot: [leg, foot]
  lie (recline): [lie, lie down, recline]
  like/as/way: [like, as, way]
  little/few: [few, little]
  live: [live, alive]
  many: [many, much]
  maybe: [maybe, perhaps]
  mine: [mine, my]
  mountain: [mountain, hill]
  much/many: [much, many]
  nail: [fingernail, toenail, nail]
  near: [near, nearby]
  not: [not, "no", negation]
  other: [other, else]
  path: [path, road, trail]
  person: [person, human, human being, someone]
  say: [say, tell]
  shade: [shade, shadow]
  small: [small, little]
  soil: [soil, earth, ground]
  someone: [someone, somebody, person]
  something: [something, thing]
  stone: [stone, rock]
  tear (noun): [tear, teardrop]
  the same: [same]
  there is: [there is, exist]
  tie: [tie, bind]
  we: [we, us]
  when/time: [when, time]
  where/place: [where, place]
  who/what: [who, what]
  wide: [wide, broad]
  words: [word, words]
  you: [you, thou]

# A gloss that is qualified by one of these words means something else.
other_senses:
  ash: [tree]
  back (of the body): [direction, adverb, verb]
  bark (of a tree): [verb, dog, sound]
  can: [noun, container]
  cry: [shout]
  die: [noun, game]
  drink: [noun]
  earth (soil): [planet]
  fall: [noun, autumn, season]
  fish: [verb]
  fly (insect): [verb]
  fly (verb): [noun, insect]
  foot: [unit]
  grease: [adjective]
  hard: [difficult]
  hide: [noun, skin]
  horn: [instrument, car]
  kind: [adjective, verb]
  lie (recline): [noun, untruth, falsehood]
  like/as/way: [verb, enjoy]
  mine: [noun, verb]
  nail: [tool, metal, verb]
  root: [word]
  round: [noun]
  shade: [colour, color]
  soil: [planet, verb]
  stone: [music, verb]
  tear (noun): [verb, rip]
  tie: [noun]
  tongue: [language]
  wind: [verb]
