<avatarStaticData>
<avatar name="arp-ann"/>
<skeleton scale="0.04">
<joint name="ROOT" position="0 0 0" rotation="0 0 0.7071 0.7071">
<joint name="SPI1" position="2 0 0" rotation="0 0 0 1"/>
</joint>
</skeleton>
</avatarStaticData>
