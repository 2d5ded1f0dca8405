<CAS version="2.1" avatar="ann"><frames count="2" signCount="1">
<signStart index="0" gloss="hi"/>
<frame index="0" time="0" duration="40" boneCount="2" morphCount="1">
<morph name="aaa" amount="0.5"/>
<bone name="ROOT" length="1"><position x="0" y="0" z="0"/><qRotation x="0" y="0" z="0.7071" w="0.7071"/></bone>
<bone name="SPI1"><position x="0.5" y="0" z="0"/><qRotation x="0" y="0" z="0" w="1"/></bone>
</frame>
<camera_location cx="1"/>
<frame index="1" time="40" duration="40">
<bone index="1"><position x="0.75" y="0" z="0"/><qRotation x="1" y="0" z="0" w="1"/></bone>
</frame>
<signStart index="1" gloss="end"/>
</frames></CAS>
