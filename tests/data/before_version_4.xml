<?xml version="1.0" encoding="UTF-8" ?>
<OpenSimDocument Version="{version}"><Model name="old">
<defaults><Thelen2003Muscle name="default"><Af>0.4</Af><max_isometric_force>250</max_isometric_force>
  </Thelen2003Muscle></defaults>
<gravity>0 -9.8 0</gravity>
<BodySet><objects>
<Body name="ground"><mass>0</mass><Joint/><WrapObjectSet><objects><WrapCylinder name="pulley">
  <xyz_body_rotation>0.1 0 0</xyz_body_rotation><translation>0 0 0</translation><active>true</active>
  <quadrant>-x</quadrant><radius>0.03</radius><length>0.2</length></WrapCylinder></objects></WrapObjectSet></Body>
<Body name="thigh"><mass>3</mass><mass_center>0 -0.2 0.01</mass_center><inertia_xx>0.05</inertia_xx>
  <inertia_yy>0.02</inertia_yy><inertia_zz>0.06</inertia_zz><inertia_xy>0.004</inertia_xy>
  <inertia_xz>0</inertia_xz><inertia_yz>0.002</inertia_yz>
  <Joint><CustomJoint name="hip_joint"><parent_body>ground</parent_body><location_in_parent>0 0.01 0</location_in_parent>
  <orientation_in_parent>0.1 0.2 0</orientation_in_parent><location>0.01 0 0</location>
  <orientation>0 0.1 0.1</orientation><CoordinateSet><objects><Coordinate name="hip"><default_value>0.3</default_value>
  <range>-2 2</range><clamped>true</clamped><locked>false</locked></Coordinate></objects></CoordinateSet>
  <reverse>false</reverse><SpatialTransform>
  <TransformAxis name="rotation1"><function><LinearFunction><coefficients>1 0</coefficients></LinearFunction>
    </function><coordinates>hip</coordinates><axis>0 0 1</axis></TransformAxis>
  <TransformAxis name="rotation2"><function/><coordinates/><axis>0 1 0</axis></TransformAxis>
  <TransformAxis name="rotation3"><function/><coordinates/><axis>1 0 0</axis></TransformAxis>
  <TransformAxis name="translation1"><function><NaturalCubicSpline><x>-2 -0.5 0.4 2</x><y>0 0.01 0.004 0.02</y>
    </NaturalCubicSpline></function><coordinates>hip</coordinates><axis>1 0 0</axis></TransformAxis>
  <TransformAxis name="translation2"><function/><coordinates/><axis>0 1 0</axis></TransformAxis>
  <TransformAxis name="translation3"><function/><coordinates/><axis>0 0 1</axis></TransformAxis>
  </SpatialTransform></CustomJoint></Joint></Body>
<Body name="shank"><mass>2</mass><mass_center>0 -0.2 0</mass_center><inertia_xx>0.03</inertia_xx>
  <inertia_yy>0.01</inertia_yy><inertia_zz>0.03</inertia_zz><inertia_xy>0</inertia_xy><inertia_xz>0</inertia_xz>
  <inertia_yz>0</inertia_yz><Joint><PinJoint name="knee_joint"><parent_body>thigh</parent_body>
  <location_in_parent>0 -0.4 0</location_in_parent><orientation_in_parent>0 0 0.1</orientation_in_parent>
  <location>0 0.02 0</location><orientation>0 0 0</orientation><CoordinateSet><objects><Coordinate name="knee">
  <default_value>0.4</default_value><range>-2 2</range></Coordinate></objects></CoordinateSet>
  <reverse>{reverse}</reverse></PinJoint></Joint></Body>
</objects></BodySet>
<ForceSet><objects><Thelen2003Muscle name="hamstring"><isDisabled>false</isDisabled><GeometryPath><PathPointSet><objects>
  <PathPoint name="a"><location>-0.02 0.1 0</location><body>ground</body></PathPoint>
  <PathPoint name="b"><location>-0.02 -0.15 0</location><body>thigh</body></PathPoint>
  <ConditionalPathPoint name="c"><location>-0.04 -0.38 0</location><body>thigh</body><range>-0.2 3</range>
    <coordinate>knee</coordinate></ConditionalPathPoint>
  <MovingPathPoint name="d"><location>0 0 0</location><body>shank</body>
    <x_location><NaturalCubicSpline><x>-2 0 2</x><y>-0.02 -0.03 -0.025</y></NaturalCubicSpline></x_location>
    <x_coordinate>knee</x_coordinate><y_location><Constant><value>-0.04</value></Constant></y_location>
    <y_coordinate>knee</y_coordinate><z_location><Constant><value>0</value></Constant></z_location>
    <z_coordinate>knee</z_coordinate></MovingPathPoint>
  </objects></PathPointSet><PathWrapSet><objects><PathWrap name="w"><wrap_object>pulley</wrap_object>
  <method>hybrid</method><range>1 2</range></PathWrap></objects></PathWrapSet></GeometryPath>
  <optimal_fiber_length>0.15</optimal_fiber_length><tendon_slack_length>0.4</tendon_slack_length>
  <pennation_angle_at_optimal>0.1</pennation_angle_at_optimal><Vmax>8</Vmax><damping>0.05</damping>
  </Thelen2003Muscle>
  <CoordinateLimitForce name="off"><isDisabled>true</isDisabled><coordinate>hip</coordinate></CoordinateLimitForce>
</objects></ForceSet>
<MarkerSet><objects><Marker name="R.Ankle"><body>shank</body><location>0 -0.4 0.03</location></Marker></objects></MarkerSet>
</Model></OpenSimDocument>
